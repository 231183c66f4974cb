#pragma once

#include <chrono>

#include "core/time.h"

namespace eigenwatch {

using SteadyTime = std::chrono::steady_clock::time_point;

// The machine's own time, for code that waits on sockets, disks or threads.
inline Time wall_now() {
  return std::chrono::floor<std::chrono::microseconds>(std::chrono::system_clock::now());
}
inline SteadyTime steady_now() { return std::chrono::steady_clock::now(); }

// Code that decides by the time is given one of these, so that tests can run it in simulated time.
class Clock {
 public:
  virtual ~Clock() = default;

  [[nodiscard]] virtual Time wall() const = 0;
  [[nodiscard]] virtual SteadyTime steady() const = 0;
};

class SystemClock : public Clock {
 public:
  [[nodiscard]] Time wall() const override { return wall_now(); }
  [[nodiscard]] SteadyTime steady() const override { return steady_now(); }
};

}  // namespace eigenwatch
