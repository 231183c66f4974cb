#pragma once

#include <functional>
#include <optional>
#include <thread>
#include <vector>

#include "daemon/base/systemd_notify.h"
#include "daemon/events/event_writer.h"
#include "daemon/pipeline/receiver.h"
#include "daemon/pipeline/runtime.h"
#include "daemon/pipeline/staleness_monitor.h"

namespace eigenwatch {

// The middle stage, and the only one that touches the assets. It has a thread of its own. Thread-safe.
class Scorer {
 public:
  // Takes up where the last run left off.
  Scorer(const Config& config, ModelCache& files, std::vector<std::string> inputs,
         const AssetContext& context, EventWriter& event_writer);
  Scorer(const Scorer&) = delete;
  Scorer& operator=(const Scorer&) = delete;
  ~Scorer() { queue_.close(); }

  // Waits while the queue is full, which pushes back on the senders.
  void submit(InputBatch input_batch) { queue_.push({.input_batch = std::move(input_batch)}); }

  // These take their turn among the readings, and return once they are done.
  void configure(const Config& config, ModelCache& files, std::vector<std::string> inputs);
  void set_inputs(std::vector<std::string> inputs);

  // Returns once the action is on the disk. Throws an Error if it is refused.
  std::string act(Action action);

  void visit(const std::function<void(const Runtime::Assets&)>& look);

  // Scores what is queued, and hands the last checkpoints on.
  void finish();

  // Since the loop last went round, which it does several times a second even when idle.
  [[nodiscard]] Duration stalled_for() const { return steady_now() - last_round_.load(); }
  void update_metrics() const { queue_.update_metrics(); }

 private:
  struct Work {
    InputBatch input_batch;
    std::function<void()> task;

    [[nodiscard]] bool is_only_readings() const {
      return !task && !input_batch.tick && input_batch.routed.new_slots.empty();
    }
  };

  void work();
  void take(std::span<const Work> backlog);
  void score(std::span<const Work> backlog);
  void run_periodic_tasks(SteadyTime time, bool input_drained);
  void record(const Batch& batch);
  void checkpoint(LiveAsset& asset, bool durable, std::function<void()> then = {});
  void checkpoint_next(SteadyTime now);
  void close_orphans(std::vector<std::string> inputs) const;

  const AssetContext& context_;
  EventWriter& event_writer_;
  ModelStore store_;
  bool records_;
  Duration checkpoint_every_;
  LiveAssets assets_;
  std::optional<StalenessMonitor> silence_;
  std::size_t next_to_checkpoint_ = 0;
  std::vector<std::vector<std::pair<const InputBatch*, const Batch::Entry*>>> queued_;  // by asset
  std::vector<std::size_t> due_;  // the assets that have some
  SystemdWatchdog watchdog_;
  SteadyTime next_round_;
  std::atomic<SteadyTime> last_round_ = steady_now();
  StageQueue<Work> queue_;
  std::jthread thread_;
};

}  // namespace eigenwatch
