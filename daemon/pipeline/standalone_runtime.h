#pragma once

#include "daemon/pipeline/checkpoint_scheduler.h"
#include "daemon/pipeline/receiver.h"
#include "daemon/pipeline/refusal_alerts.h"
#include "daemon/pipeline/runtime.h"
#include "daemon/pipeline/scoring_thread.h"

namespace eigenwatch {

// A daemon that has its assets to itself. The main thread receives, records go straight to the audit log, and
// checkpoints to the state folder.
class StandaloneRuntime : public Runtime {
 public:
  // Opens the inputs, or throws an Error.
  StandaloneRuntime(const Config& config, const SharedServices& services);

  void start(const Config& config, ModelCache& cache) override;
  void poll(const Wakeup& interrupt) override { receiver_.poll(interrupt); }
  void finish() override;
  [[nodiscard]] std::vector<std::string> assets_with_lost_models() const override;
  [[nodiscard]] std::vector<std::string> addresses() const override { return receiver_.addresses(); }
  OpenedModels open_models(const Config& config, ModelCache& cache) override;
  void connect(const Config& config) override;
  void configure(const Config& config, ModelCache& cache, OpenedModels opened) override;
  void visit(const std::function<void(const Assets&)>& read) override;
  std::string act(Action action, const AssetOperation& operation) override;
  void record_action(const Action& action, const std::string& summary) override;
  [[nodiscard]] std::string problem() const override {
    return thread_.is_stalled() ? "scoring has stalled" : refusal_alerts_.problem();
  }
  void update_metrics() const override { thread_.update_metrics(); }

 private:
  void take(const InputBatch& batch);
  void record(const Batch& batch);
  void run_periodic_tasks(SteadyTime time, AssetPipeline::InputState inputs);

  const SharedServices& services_;
  Receiver receiver_;

  // The scoring thread's.
  std::optional<AssetPipeline> pipeline_;
  CheckpointScheduler checkpoints_;
  RefusalAlerts refusal_alerts_;
  Duration checkpoint_every_;
  bool is_recording_;
  SteadyTime last_batch_;
  SteadyTime next_round_;

  ScoringThread<InputBatch> thread_;
};

}  // namespace eigenwatch
