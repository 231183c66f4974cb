#pragma once

#include "ingest/route/router.h"
#include "io/clock.h"

namespace eigenwatch {

// The readings that one input brought in one go.
struct InputBatch {
  RoutedReadings routed;
  std::size_t input = 0;
  SteadyTime time;       // when the first of them was received
  bool is_tick = false;  // it has no readings, and says that at `time` every input was drained
};

}  // namespace eigenwatch
