#pragma once

#include <functional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>

#include "config/connections.h"
#include "io/json.h"

namespace eigenwatch {

// A message as it arrived. The views last only for the call that they are passed to.
struct ReceivedMessage {
  std::string_view topic;
  std::string_view payload;
  bool retained = false;       // an old message that a broker repeats to each new subscriber
  bool malformed = false;      // more frames than a topic and a payload
  std::optional<Time> stored;  // by the broker, which is when it arrived
};

// Used by one thread, but for address().
class Endpoint {
 public:
  virtual ~Endpoint() = default;

  // With the port that was chosen, if any was asked for.
  [[nodiscard]] virtual std::string address() const = 0;

  // Takes up changed settings, if it can without dropping a connection.
  virtual bool reconfigure(const Transport& /*wanted*/) { return false; }
};

// Where messages come from.
class Input : public Endpoint {
 public:
  // Passes on up to `most` messages that have arrived, without waiting. Returns how many.
  virtual std::size_t receive(std::size_t most, const std::function<void(const ReceivedMessage&)>& take) = 0;

  // Becomes readable when there may be more, once receive() has come back short.
  [[nodiscard]] virtual int descriptor() const = 0;

  // How many connections have ended since the last call.
  virtual std::size_t take_disconnections() { return 0; }

  // Takes no more from senders. What has arrived can still be received.
  virtual void close() {}
};

// Where events go.
class Output : public Endpoint {
 public:
  // Never waits. Returns false if a receiver is known to miss the message.
  virtual bool publish(const std::string& topic, std::string_view payload) = 0;
};

enum class DeliveryResult { kTaken, kRefused, kStopped };

// One whose receiver says what it has got.
class ReliableOutput : public Output {
 public:
  // These are for a thread of their own, and keep trying until they succeed or are stopped.
  virtual DeliveryResult deliver(std::span<const Json> events, const std::stop_token& stop) = 0;
  virtual void repeat_open_alerts(std::span<const Json> /*open_alerts*/, const std::stop_token& /*stop*/) {}

  [[nodiscard]] virtual std::size_t events_per_delivery() const = 0;

  // How often the receiver must be reminded of the alerts that stand, if at all.
  [[nodiscard]] virtual std::optional<Duration> repeat_interval() const { return std::nullopt; }
};

inline std::string topic_of(const Json& event) {
  return "alerts/" + event["asset"].get<std::string>() + "/" + event["cause"].get<std::string>();
}

}  // namespace eigenwatch
