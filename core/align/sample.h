#pragma once

#include <cstdint>
#include <span>

#include "core/time.h"

namespace eigenwatch {

// A value for each of an asset's sensors at one time, NaN where missing.
struct Sample {
  Time time;
  std::span<const double> values;
  std::span<const std::uint8_t> carried;  // 1 where a value is carried forward; empty if none is
  bool restarts = false;  // earlier samples were made another way, so do not count as evidence
};

}  // namespace eigenwatch
