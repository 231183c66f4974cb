#pragma once

#include "daemon/base/systemd_notify.h"
#include "daemon/cluster/feed_controller.h"
#include "daemon/pipeline/runtime.h"

namespace eigenwatch {

// One of several daemons that share their assets through JetStream. One thread reads and scores, and a few
// more do what waits for the broker.
class ClusterRuntime : public Runtime {
 public:
  ClusterRuntime(const Config& config, Metrics& metrics, EventWriter& event_writer,
                 StorageWriter& storage_writer, TrainingExecutor& training_executor);
  ClusterRuntime(const ClusterRuntime&) = delete;
  ClusterRuntime& operator=(const ClusterRuntime&) = delete;
  ~ClusterRuntime() override;

  void start(const Config& config, ModelCache& files) override;
  void poll(const Wakeup& interrupt) override;
  void connect(const Config& config) override;
  void configure(const Config& config, ModelCache& files) override;
  void finish() override;
  [[nodiscard]] std::vector<std::string> addresses() const override { return {broker_.address}; }
  void visit(const std::function<void(const Assets&)>& look) override;
  std::string act(Action action) override;
  void note(const Action& action, const std::string& summary) override;
  std::string explain_absence(const std::string& asset) override;
  [[nodiscard]] std::string problem() const override;
  Json describe_cluster() override;
  void update_metrics() const override { queue_.update_metrics(); }

 private:
  struct Work {
    NatsMessage message;
    std::function<void()> task;
  };

  void work();
  void take(std::vector<Work>& arrived, SteadyTime now);
  void advance(FeedController& controller, SteadyTime now);
  void run_periodic_tasks(SteadyTime now);
  void follow_membership(SteadyTime now);
  void check_broker(SteadyTime now);
  void release_previous_assets(const Config& config);
  void close();
  [[nodiscard]] FeedController* controller_of(const std::string& name);
  [[nodiscard]] std::string absence_of(const std::string& asset);
  void commit_after(const std::string& name, const std::function<void(FeedPipeline&)>& change);

  Metrics& metrics_;
  EventWriter& event_writer_;
  StageQueue<Work> queue_;
  BoundedQueue<std::function<void()>> jobs_;
  Broker broker_;
  Membership membership_;
  ClusterModelStore cluster_store_;
  FeedConsumer::CreationThrottle throttle_;
  MessageReader reader_;
  AlertIndex alert_index_at_start_;
  FeedController::Context tools_;

  // The scoring thread's.
  std::map<std::string, FeedController, std::less<>> controllers_;  // by feed
  std::map<std::string, std::string> feed_of_;                      // by asset, and by a feed's own subject
  std::string last_served_;
  std::size_t assets_ = 0;
  std::size_t owned_feeds_ = 0;
  MemberList members_;
  std::set<std::string> assigned_among_;
  SteadyTime heard_until_;
  SteadyTime last_connected_ = steady_now();
  std::optional<std::string> broker_alert_;
  std::optional<SteadyTime> stop_by_;
  SystemdWatchdog watchdog_;

  std::atomic<SteadyTime> last_round_ = steady_now();
  std::atomic<bool> is_cut_off_ = true;
  std::vector<std::jthread> workers_;
  std::jthread thread_;
};

// The subject on which an asset's readings are to be published.
std::string readings_subject(const Config& config, const AssetSettings& asset);

}  // namespace eigenwatch
