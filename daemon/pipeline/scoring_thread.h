#pragma once

#include <functional>
#include <thread>

#include "core/text.h"
#include "daemon/asset/asset_context.h"
#include "daemon/base/systemd_notify.h"

namespace eigenwatch {

// A stage that has not moved for longer than this is reported as stalled.
constexpr std::chrono::seconds kLongestHealthyWait(5);

// The one thread that touches a daemon's assets. It takes the source's items, and other threads' tasks, in
// the order of their arrival. Thread-safe.
template <typename Item>
class ScoringThread {
 public:
  // All are called on the thread.
  struct Handlers {
    std::function<void(const Item&)> on_item;
    std::function<void()> after_items;  // before a task, and when no more items wait; they last until then
    std::function<void()> on_turn;  // after all that was waiting, and several times a second if nothing was
  };

  ScoringThread(const SharedServices& services, std::size_t capacity)
      : services_(services),
        queue_("scoring", capacity, services.metrics),
        last_round_(services.clock.steady()) {}
  ScoringThread(const ScoringThread&) = delete;
  ScoringThread& operator=(const ScoringThread&) = delete;
  ~ScoringThread() { close(); }

  void start(Handlers handlers) {
    thread_ = std::jthread([this, handlers = std::move(handlers)] {
      while (!queue_.finished()) take_turn(handlers);
    });
  }

  // Waits while the queue is full, which pushes back on the senders.
  void submit(Item item, std::size_t weight = 1) { queue_.push({.item = std::move(item)}, weight); }

  // NOLINTNEXTLINE(performance-unnecessary-value-param): it is moved, which the check misses in a template
  void post(std::function<void()> task) { queue_.push({.task = std::move(task)}); }

  // Runs the job on the thread, waits for its result, and throws what it threw.
  template <typename Job>
  auto call(Job job) {
    auto [task, result] = task_for(std::move(job));
    post(std::move(task));
    return await_result(std::move(result));
  }

  // The thread ends once it has done what is queued.
  void close() { queue_.close(); }
  void join() {
    if (thread_.joinable()) thread_.join();
  }

  // Call on the thread after each round of periodic work: it is what shows that scoring is alive.
  void note_round(std::size_t assets) {
    const SteadyTime now = services_.clock.steady();
    last_round_ = now;
    if (!watchdog_.is_due(now)) return;
    const EventLog& log = services_.event_writer.event_log();
    watchdog_.notify(
        now, fmt::format("Watching {}, with {} open.{}", count_of(assets, "asset"),
                         count_of(log.with_index(std::mem_fn(&AlertIndex::open_alert_count)), "alert"),
                         log.is_degraded() ? " DEGRADED: the audit log cannot be written." : ""));
  }

  [[nodiscard]] SteadyTime last_round() const { return last_round_; }
  [[nodiscard]] bool is_stalled() const {
    return services_.clock.steady() - last_round() > kLongestHealthyWait;
  }

  // On the thread: the items that arrived before this have been taken, as the queue was then far from full.
  [[nodiscard]] SteadyTime caught_up_until() const { return caught_up_until_; }

  void update_metrics() const { queue_.update_metrics(); }

 private:
  struct Work {
    Item item;
    std::function<void()> task;
  };

  void take_turn(const Handlers& handlers) {
    const SteadyTime start = services_.clock.steady();
    const bool keeps_up = queue_.fullness() < 0.5;
    const std::vector<Work> waiting = queue_.pop_all(std::chrono::milliseconds(200));
    if (keeps_up) caught_up_until_ = start;
    for (auto work = waiting.begin(); work != waiting.end(); ++work) {
      queue_.run_guarded([&] { work->task ? work->task() : handlers.on_item(work->item); });
      if (!work->task && (work + 1 == waiting.end() || work[1].task))
        queue_.run_guarded(handlers.after_items);
    }
    if (handlers.on_turn) queue_.run_guarded(handlers.on_turn);
  }

  const SharedServices& services_;
  StageQueue<Work> queue_;
  SystemdWatchdog watchdog_;
  std::atomic<SteadyTime> last_round_;
  SteadyTime caught_up_until_;
  std::jthread thread_;
};

}  // namespace eigenwatch
