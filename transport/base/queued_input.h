#pragma once

#include "core/size_limits.h"
#include "io/bounded_queue.h"
#include "io/wakeup.h"
#include "transport/base/endpoint.h"

namespace eigenwatch {

// An input whose library hands messages over on a thread of its own.
class QueuedInput : public Input {
 public:
  std::size_t receive(std::size_t most, const std::function<void(const ReceivedMessage&)>& take) override {
    arrival_.reset();
    std::size_t count = 0;
    for (std::optional<Arrived> next; count < most && (next = queue_.pop(std::chrono::milliseconds(0)));
         ++count)
      take({next->topic, next->payload, next->retained});
    return count;
  }

  [[nodiscard]] int descriptor() const override { return arrival_.descriptor(); }

 protected:
  // A full queue holds up that thread, and so the broker.
  void arrive(std::string topic, std::string_view payload, bool retained) {
    constexpr std::size_t kOverhead = 256;
    payload = payload.substr(0, kMaxMessageBytes + 1);
    queue_.push({std::move(topic), std::string(payload), retained}, payload.size() + kOverhead);
    arrival_.ring();
  }

  // Lets that thread end.
  void stop_arrivals() { queue_.close(); }

 private:
  struct Arrived {
    std::string topic;
    std::string payload;
    bool retained;
  };

  BoundedQueue<Arrived> queue_{4 << 20};
  Wakeup arrival_;
};

}  // namespace eigenwatch
