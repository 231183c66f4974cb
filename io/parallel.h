#pragma once

#include <sched.h>

#include <algorithm>
#include <chrono>
#include <future>
#include <mutex>
#include <optional>
#include <thread>
#include <type_traits>
#include <utility>
#include <vector>

#include "io/bounded_queue.h"

// Runs jobs on several cores.
namespace eigenwatch {

// The number of cores that this process may use, up to the 8 that still help.
inline std::size_t cores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? std::min(CPU_COUNT(&allowed), 8) : 1;
}

// Runs `work` on each job from `next` across the cores, and gives the results to `take` in order, on the
// calling thread. `next` returns an optional, and is called by one thread at a time: the one that will do
// the job. An exception comes out where its job's result would have.
template <typename Next, typename Work, typename Take>
void map_in_order(Next next, Work work, Take take) {
  using namespace std::chrono_literals;
  using Result = std::optional<std::invoke_result_t<Work, typename std::invoke_result_t<Next>::value_type&>>;
  BoundedQueue<std::future<Result>> results(3 * cores());
  std::mutex next_mutex;
  bool more = true;
  const auto do_next = [&](std::unique_lock<std::mutex> turn) {
    std::packaged_task<Result()> task([&]() -> Result {
      auto job = next();
      more = job.has_value();
      turn.unlock();
      return job ? Result(work(*job)) : std::nullopt;
    });
    if (!std::exchange(more, false) || !results.push(task.get_future())) return false;
    task();
    return true;
  };
  const auto help = [&] {
    std::unique_lock turn(next_mutex, std::try_to_lock);
    return turn && results.await_room(0ms) && do_next(std::move(turn));
  };

  std::vector<std::jthread> helpers;
  struct Closer {
    decltype(results)& queue;
    ~Closer() { queue.close(); }
  } const closer{results};
  while (helpers.size() + 1 < cores()) {
    helpers.emplace_back([&] {
      while (do_next(std::unique_lock(next_mutex))) continue;
    });
  }
  while (true) {
    if (results.fullness() == 0) help();
    std::future<Result> result = *results.pop();
    while (result.wait_for(0s) != std::future_status::ready && help()) continue;
    Result done = result.get();
    if (!done) return;
    take(std::move(*done));
  }
}

}  // namespace eigenwatch
