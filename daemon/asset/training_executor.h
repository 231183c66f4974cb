#pragma once

#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <thread>

#include "core/limits.h"
#include "io/bounded_queue.h"
#include "io/clock.h"

namespace eigenwatch {

// Fits models on a thread of its own, so that no asset waits for another's fit. Thread-safe.
class TrainingExecutor {
 public:
  TrainingExecutor() = default;
  TrainingExecutor(const TrainingExecutor&) = delete;
  TrainingExecutor& operator=(const TrainingExecutor&) = delete;

  // Jobs that have not begun are dropped.
  ~TrainingExecutor() { jobs_.close(); }

  template <typename Job>
  auto submit(Job job) {
    auto task = std::make_shared<std::packaged_task<std::invoke_result_t<Job>()>>(std::move(job));
    jobs_.push([task] { (*task)(); });
    return task->get_future();
  }

  // Returns when a plan that is due now may start: in turn, and `spacing` after the one before. This bounds
  // the memory and time that a large site spends on candidates.
  SteadyTime schedule_run(SteadyTime now, Duration spacing) {
    const std::scoped_lock lock(mutex_);
    const SteadyTime start = std::max(now, next_plan_);
    next_plan_ = start + spacing;
    return start;
  }

 private:
  std::mutex mutex_;
  SteadyTime next_plan_;
  BoundedQueue<std::function<void()>> jobs_{2 * kMaxAssets};
  std::jthread thread_{[this](const std::stop_token& stop) {
    for (auto job = jobs_.pop(); job && !stop.stop_requested(); job = jobs_.pop()) (*job)();
  }};
};

template <typename Result>
bool is_ready(const std::future<Result>& future) {
  return future.valid() && future.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

}  // namespace eigenwatch
