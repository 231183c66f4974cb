#pragma once

#include <fmt/core.h>

#include <future>

#include "core/error.h"
#include "daemon/base/metrics.h"
#include "io/bounded_queue.h"
#include "io/clock.h"
#include "io/log.h"

namespace eigenwatch {

// The queue before one of the daemon's stages. No wait for room in it goes unnoticed. Thread-safe.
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
            fmt::format("The {} stage has taken nothing for a second, and holds up the input.", stage_));
      const SteadyTime start = steady_now();
      const bool has_room = this->await_room(1s);
      stalled_.Increment(to_seconds(steady_now() - start));
      if (has_room) break;
    }
    BoundedQueue<Item>::push(std::move(item), weight);
  }

  void update_metrics() const { fullness_.Set(this->fullness()); }

 private:
  std::string stage_;
  prometheus::Counter& stalled_;
  prometheus::Gauge& fullness_;
};

// Waits for what a stage was asked, and throws what it threw.
template <typename Result>
Result await_result(std::future<Result> answer) {
  try {
    return answer.get();
  } catch (const std::future_error&) {
    throw Error("the daemon is stopping");
  }
}

// A job for a stage's queue, and its result.
template <typename Job>
auto task_for(Job job) {
  auto task = std::make_shared<std::packaged_task<std::invoke_result_t<Job>()>>(std::move(job));
  auto answer = task->get_future();
  return std::pair(std::function<void()>([task = std::move(task)] { (*task)(); }), std::move(answer));
}

// Has a stage do the job in its turn, and waits for the result.
template <typename Work, typename Job>
auto run_in(StageQueue<Work>& queue, Job job) {
  auto [task, answer] = task_for(std::move(job));
  queue.push({.task = std::move(task)});
  return await_result(std::move(answer));
}

}  // namespace eigenwatch
