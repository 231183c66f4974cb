#pragma once

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <chrono>
#include <vector>

namespace eigenwatch {

// Wakes a thread that waits on descriptors. ring() is safe from any thread, and from a signal handler.
class Wakeup {
 public:
  Wakeup() = default;
  Wakeup(const Wakeup&) = delete;
  Wakeup& operator=(const Wakeup&) = delete;
  ~Wakeup() { close(descriptor_); }

  void ring() const { eventfd_write(descriptor_, 1); }

  void reset() const {
    eventfd_t ignored = 0;
    eventfd_read(descriptor_, &ignored);
  }

  [[nodiscard]] int descriptor() const { return descriptor_; }

 private:
  int descriptor_ = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
};

// Returns once one of the descriptors is readable, a signal comes, or `timeout` has passed.
inline void wait_for_any(const std::vector<int>& descriptors, std::chrono::milliseconds timeout) {
  std::vector<pollfd> polled;
  polled.reserve(descriptors.size());
  for (const int descriptor : descriptors) polled.push_back({descriptor, POLLIN, 0});
  poll(polled.data(), polled.size(), static_cast<int>(timeout.count()));
}

}  // namespace eigenwatch
