#pragma once

#include <chrono>

#include "core/time.h"

namespace eigenwatch {

using SteadyTime = std::chrono::steady_clock::time_point;

inline Time wall_now() {
  return std::chrono::floor<std::chrono::microseconds>(std::chrono::system_clock::now());
}
inline SteadyTime steady_now() { return std::chrono::steady_clock::now(); }

}  // namespace eigenwatch
