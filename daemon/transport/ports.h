#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace eigenwatch {

// A message as it arrived. The views last only for the call that they are passed to.
struct Delivery {
  std::string_view topic;
  std::string_view payload;
  bool retained = false;   // an old message that a broker repeats to each new subscriber
  bool malformed = false;  // more frames than a topic and a payload
};

// Where messages come from. Used by one thread.
class InputPort {
 public:
  virtual ~InputPort() = default;

  // Passes on up to `most` messages that have arrived, without waiting. Returns how many.
  virtual std::size_t receive(std::size_t most, const std::function<void(const Delivery&)>& take) = 0;

  // Becomes readable when there may be more, once receive() has come back short.
  [[nodiscard]] virtual int descriptor() const = 0;

  // With the port that was chosen, if any was asked for.
  [[nodiscard]] virtual std::string address() const = 0;

  // Takes no more from senders. What has arrived can still be received.
  virtual void close() {}
};

// Where events go. Used by one thread.
class OutputPort {
 public:
  virtual ~OutputPort() = default;

  // Never waits. Returns false if the message is known to be lost.
  virtual bool publish(const std::string& topic, std::string_view payload) = 0;

  [[nodiscard]] virtual std::string address() const = 0;
};

}  // namespace eigenwatch
