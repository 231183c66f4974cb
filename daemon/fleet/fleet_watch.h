#pragma once

#include "daemon/fleet/share.h"
#include "daemon/supervisor.h"
#include "daemon/watch.h"

namespace eigenwatch {

// One of several daemons that share their assets through JetStream. One thread reads and scores, and a few
// more do what waits for the broker.
class FleetWatch : public Watch {
 public:
  FleetWatch(const Config& config, Metrics& metrics, Herald& herald, Keeper& keeper, Workshop& workshop);
  FleetWatch(const FleetWatch&) = delete;
  FleetWatch& operator=(const FleetWatch&) = delete;
  ~FleetWatch() override;

  void start(const Config& config, ModelFiles& files) override;
  void poll(const Wakeup& interrupt) override;
  void connect(const Config& config) override;
  void configure(const Config& config, ModelFiles& files) override;
  void finish() override;
  [[nodiscard]] std::vector<std::string> addresses() const override { return {broker_.address}; }
  void visit(const std::function<void(const Assets&)>& look) override;
  std::string act(Action action) override;
  void note(const Action& action, const std::string& summary) override;
  std::string explain_absence(const std::string& asset) override;
  [[nodiscard]] std::string trouble() const override;
  Json describe_fleet() override;
  void update_metrics() const override { queue_.update_metrics(); }

 private:
  struct Work {
    NatsMessage message;
    std::function<void()> errand;
  };

  void work();
  void take(std::vector<Work>& arrived, SteadyTime now);
  void tend(Share& share, SteadyTime now);
  void go_round(SteadyTime now);
  void follow_roll(SteadyTime now);
  void watch_broker(SteadyTime now);
  void disown_past(const Config& config);
  void close();
  [[nodiscard]] Share* share_of(const std::string& name);
  [[nodiscard]] std::string absence_of(const std::string& asset);
  void commit_after(const std::string& name, const std::function<void(Holding&)>& change);

  Metrics& metrics_;
  Herald& herald_;
  StageQueue<Work> queue_;
  BoundedQueue<std::function<void()>> jobs_;
  Broker broker_;
  RollCall roll_call_;
  ModelDepot depot_;
  Tap::Pace pace_;
  Intake intake_;
  Ledger ledger_at_start_;
  Share::Tools tools_;

  // The scoring thread's.
  std::map<std::string, Share, std::less<>> shares_;  // by feed
  std::map<std::string, std::string> feed_of_;        // by asset, and by a feed's own subject
  std::string last_served_;
  std::size_t assets_ = 0;
  std::size_t held_feeds_ = 0;
  Roll roll_;
  std::set<std::string> dealt_among_;
  SteadyTime heard_until_;
  SteadyTime last_sound_ = steady_now();
  std::optional<std::string> broker_alert_;
  std::optional<SteadyTime> stop_by_;
  Heartbeat heartbeat_;

  std::atomic<SteadyTime> last_round_ = steady_now();
  std::atomic<bool> is_cut_off_ = true;
  std::vector<std::jthread> workers_;
  std::jthread thread_;
};

// The subject on which an asset's readings are to be published.
std::string readings_subject(const Config& config, const AssetSettings& asset);

}  // namespace eigenwatch
