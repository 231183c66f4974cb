#pragma once

#include <algorithm>
#include <mutex>

#include "core/size_limits.h"
#include "daemon/base/task_queue.h"

namespace eigenwatch {

// Fits models on a thread of its own, so that scoring never waits for a fit. Thread-safe.
class TrainingExecutor : public TaskQueue {
 public:
  explicit TrainingExecutor(Metrics& metrics) : TaskQueue("training", 2 * kMaxAssets, metrics) {}

  // Returns when an asset may start gathering samples for its next candidate: `spacing` after the asset that
  // asked before it. This bounds the memory and time that a large site spends on candidates.
  SteadyTime schedule_run(SteadyTime now, Duration spacing) {
    const std::scoped_lock lock(mutex_);
    const SteadyTime start = std::max(now, next_run_);
    next_run_ = start + spacing;
    return start;
  }

 private:
  std::mutex mutex_;
  SteadyTime next_run_;
};

}  // namespace eigenwatch
