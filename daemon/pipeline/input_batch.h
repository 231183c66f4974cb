#pragma once

#include "ingest/route/router.h"
#include "io/clock.h"

namespace eigenwatch {

// What brokers refuse to send, by the address of the input. The text is empty where nothing is refused.
using InputRefusals = std::map<std::string, std::string>;

// The readings that one input brought in one go.
struct InputBatch {
  RoutedReadings routed;
  std::size_t input = 0;
  SteadyTime time;       // when the first of them was received
  bool is_tick = false;  // it has no readings, and says that at `time` every input was drained
  std::optional<InputRefusals> refusals;  // when they have changed
};

}  // namespace eigenwatch
