#pragma once

#include "daemon/cluster/feed_coordinator.h"
#include "daemon/pipeline/scoring_thread.h"

namespace eigenwatch {

// One of several daemons that share their assets through JetStream; the manual calls them a fleet. One thread
// reads and scores, and a few more do what waits for the broker.
class ClusterRuntime : public Runtime {
 public:
  ClusterRuntime(const Config& config, const SharedServices& services);
  ClusterRuntime(const ClusterRuntime&) = delete;
  ClusterRuntime& operator=(const ClusterRuntime&) = delete;
  ~ClusterRuntime() override;

  void start(const Config& config, ModelCache& cache) override;
  void poll(const Wakeup& interrupt) override;
  void finish() override;
  [[nodiscard]] std::vector<std::string> addresses() const override { return {broker_.address}; }
  void connect(const Config& config) override;
  void configure(const Config& config, ModelCache& cache, OpenedModels opened) override;
  void visit(const std::function<void(const Assets&)>& read) override;
  std::string act(Action action, const AssetOperation& operation) override;
  void record_action(const Action& action, const std::string& summary) override;
  std::string explain_absence(const std::string& asset) override;
  [[nodiscard]] std::string problem() const override;
  std::optional<ClusterStatus> cluster_status() override;
  void update_metrics() const override;

 private:
  void release_previous_assets(const Config& config);
  void end_turn();
  void check_broker(SteadyTime now);
  void commit_after(const std::string& name, const std::function<void(FeedPipeline&)>& change);
  void close();

  const SharedServices& services_;
  ScoringThread<NatsMessage> thread_;  // before the broker, whose library submits to it
  Broker broker_;
  Membership membership_;
  ClusterModelStore cluster_store_;
  AlertIndex alerts_at_start_;
  FeedController::Context context_;
  std::atomic<bool> is_cut_off_ = true;

  // The scoring thread's.
  FeedCoordinator feeds_;
  SteadyTime last_connected_;
  std::optional<std::string> broker_alert_;
  std::optional<SteadyTime> stop_by_;

  TaskQueue workers_;
};

}  // namespace eigenwatch
