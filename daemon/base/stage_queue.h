#pragma once

#include <fmt/core.h>

#include <future>

#include "core/error.h"
#include "daemon/base/metrics.h"
#include "io/bounded_queue.h"
#include "io/clock.h"
#include "io/log.h"

namespace eigenwatch {

// The daemon cannot serve a request now, though it may later.
class Unavailable : public Error {
 public:
  using Error::Error;
};

// The queue in front of one of the daemon's stages. Waits for room in it are logged and counted. Thread-safe.
template <typename Item>
class StageQueue : public BoundedQueue<Item> {
 public:
  StageQueue(std::string stage, std::size_t capacity, Metrics& metrics)
      : BoundedQueue<Item>(capacity),
        stage_(std::move(stage)),
        stalled_(metrics(CounterId::kStalled, {stage_})),
        fullness_(metrics(GaugeId::kQueue, {stage_})) {}

  void push(Item item, std::size_t weight = 1) {
    using namespace std::chrono_literals;
    for (int seconds = 0; !this->await_room(0ms); ++seconds) {
      if (seconds == 1)
        log_warning(
            fmt::format("The {} stage has been blocked for a second, so the input has to wait.", stage_));
      const SteadyTime start = steady_now();
      const bool has_room = this->await_room(1s);
      stalled_.Increment(to_seconds(steady_now() - start));
      if (has_room) break;
    }
    BoundedQueue<Item>::push(std::move(item), weight);
  }

  // For the stage's thread: a piece of work that throws is logged, and ends neither the thread nor the
  // daemon.
  template <typename Work>
  void run_guarded(const Work& work) const {
    try {
      work();
    } catch (const std::exception& error) {
      log_error(fmt::format("Internal error in the {} stage, which goes on: {}", stage_, error.what()));
    }
  }

  void update_metrics() const { fullness_.Set(this->fullness()); }

 private:
  std::string stage_;
  prometheus::Counter& stalled_;
  prometheus::Gauge& fullness_;
};

// Wraps a job as a task for a queue, and returns that with the job's future result.
template <typename Job>
auto task_for(Job job) {
  auto task = std::make_shared<std::packaged_task<std::invoke_result_t<Job>()>>(std::move(job));
  auto result = task->get_future();
  return std::pair(std::function<void()>([task = std::move(task)] { (*task)(); }), std::move(result));
}

// Waits for a task's result, and throws what it threw. A queue drops its tasks only when the daemon stops.
template <typename Result>
Result await_result(std::future<Result> result) {
  try {
    return result.get();
  } catch (const std::future_error&) {
    throw Unavailable("the daemon is stopping");
  }
}

template <typename Result>
bool is_ready(const std::future<Result>& future) {
  return future.valid() && future.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

}  // namespace eigenwatch
