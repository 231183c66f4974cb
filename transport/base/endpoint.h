#pragma once

#include <functional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>

#include "store/published_event.h"
#include "transport/base/settings.h"

namespace eigenwatch {

// A message as it arrived. The views last only for the call that they are passed to.
struct ReceivedMessage {
  std::string_view topic;
  std::string_view payload;
  bool retained = false;       // an old message that a broker repeats to each new subscriber
  bool malformed = false;      // more frames than a topic and a payload
  std::optional<Time> stored;  // by the broker, which is when it arrived
};

// A connection for messages or events. Only address() is thread-safe.
class Endpoint {
 public:
  virtual ~Endpoint() = default;

  // With the port that was chosen, if any was asked for.
  [[nodiscard]] virtual std::string address() const = 0;

  // Adopts changed settings, if it can without dropping a connection.
  virtual bool reconfigure(const TransportSettings& /*wanted*/) { return false; }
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

  // What the broker refuses to send, as a sentence. Empty if nothing, and null while that is not known.
  [[nodiscard]] virtual std::optional<std::string> refusal() const { return ""; }

  // Publishes to the senders, where the transport has a way to. It may be lost.
  virtual void send(const std::string& /*topic*/, std::string_view /*payload*/) {}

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

// An output whose receiver confirms each event, so that none is lost.
class ReliableOutput : public Output {
 public:
  // These block, and keep trying until they succeed or are stopped.
  virtual DeliveryResult deliver(std::span<const PublishedEvent> events, const std::stop_token& stop) = 0;
  virtual void repeat_open_alerts(std::span<const PublishedEvent> /*open_alerts*/,
                                  const std::stop_token& /*stop*/) {}

  [[nodiscard]] virtual std::size_t events_per_delivery() const = 0;

  // How often the receiver needs the open alerts repeated, if at all.
  [[nodiscard]] virtual std::optional<Duration> repeat_interval() const { return std::nullopt; }
};

}  // namespace eigenwatch
