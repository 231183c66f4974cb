#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/model/running_gate.h"
#include "core/train/reservoir.h"
#include "core/train/stream_factor.h"

namespace eigenwatch {

// The state that a trainer has accumulated from its samples so far.
struct TrainerState {
  std::uint64_t rows_read = 0;
  std::uint64_t stopped_rows = 0;
  std::uint64_t absurd_rows = 0;
  Time from;
  Time to;
  RunningGate gate;
  std::vector<Window> reservoir;
  Window window;
  std::optional<StreamFactor> stream;  // once the reservoir has overflowed
  bool follows = false;
};

}  // namespace eigenwatch
