#pragma once

#include <cstddef>
#include <optional>

#include "core/time.h"

namespace eigenwatch {

// When an asset counts as running: a sensor is past a threshold, and has been for the settling time.
struct RunningCondition {
  std::size_t sensor = 0;
  bool above = true;
  bool inclusive = false;
  double threshold = 0;
  Duration settle{};
};

// Follows a running condition through a stream of samples.
struct RunningGate {
  bool stopped = false;
  std::optional<Time> restarted;  // set while settling

  // A stream that opens with the asset running is taken as settled. A missing reading changes nothing.
  bool admits(const RunningCondition& condition, Time time, double reading);
};

}  // namespace eigenwatch
