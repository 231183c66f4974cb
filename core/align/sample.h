#pragma once

#include <cstdint>
#include <span>

#include "core/time.h"

namespace eigenwatch {

// A value for each of an asset's sensors at one time, NaN where missing.
struct Sample {
  Time time;
  std::span<const double> values;
  std::span<const std::uint8_t> carried;  // 1 where a value is held over from earlier; empty if none is
  bool restarts = false;                  // the samples before it were made another way, and are no evidence
};

}  // namespace eigenwatch
