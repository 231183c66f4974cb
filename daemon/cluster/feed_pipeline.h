#pragma once

#include <future>

#include "daemon/cluster/feed_consumer.h"
#include "daemon/cluster/outbox.h"
#include "daemon/pipeline/message_reader.h"
#include "daemon/pipeline/staleness_monitor.h"

namespace eigenwatch {

// The assets whose readings come on one subject. They are held, stored and moved together.
struct FeedPlan {
  std::string token;
  std::string subject;  // which is also the name under which its own silence is told
  std::vector<AssetSettings> assets;
  Duration commit_every{};

  [[nodiscard]] std::vector<std::string> asset_names() const;
};

// What a daemon starts from when it takes a feed.
struct ClaimedFeed {
  FeedState state;
  StreamPosition place;
  std::vector<ModelManager> model_managers;  // of each asset in the plan
  std::string from;                          // the daemon that had it and did not let go
  std::string damage;                        // why there is no state
};

// All effects of the readings up to one place.
struct Commit {
  FeedState state;
  StreamPosition place;
  std::string receipt;  // see FeedConsumer
  std::vector<std::shared_ptr<const StoredModel>> models;
  std::vector<std::promise<void>> waiting;
};

// A feed while this daemon holds it. Nothing that it does is seen outside until its commit is stored, so what
// comes after the last commit can be dropped, and read again by anyone. Only the scoring thread touches it.
class FeedPipeline {
 public:
  struct Context {
    Broker& broker;
    FeedConsumer::CreationThrottle& throttle;
    MessageReader& reader;
    Metrics& metrics;
    StorageWriter& storage_writer;
    TrainingExecutor& training_executor;
    std::string daemon;
    Outbox::Publish publish;
  };

  FeedPipeline(std::shared_ptr<const FeedPlan> plan, ClaimedFeed claimed, const Context& tools);
  FeedPipeline(const FeedPipeline&) = delete;
  FeedPipeline& operator=(const FeedPipeline&) = delete;

  // Returns whether it was a reading.
  bool take(const NatsMessage& message, SteadyTime now);

  // See FeedConsumer. It asks for nothing while many records wait.
  void ask(std::size_t bytes, Time oldest, SteadyTime now, SteadyTime heard_until);

  // Silence counts only while `is_heard`: a broker that is away keeps the gateways' readings out too.
  void tick(SteadyTime now, bool is_heard);

  // Is kept once all so far has been committed and written.
  std::future<void> await_commit() { return waiting_.emplace_back().get_future(); }

  [[nodiscard]] bool needs_commit(SteadyTime now) const;
  Commit commit(SteadyTime now);

  // Its records end with those that the assets go, for this reason.
  Commit last_commit(SteadyTime now, const std::string& reason);

  void note_commit_size(std::size_t bytes) { commit_bytes_ = bytes; }

  [[nodiscard]] const LiveAssets& assets() const { return assets_; }
  [[nodiscard]] const std::shared_ptr<const FeedPlan>& plan() const { return plan_; }
  [[nodiscard]] std::uint64_t backlog() const { return consumer_.backlog(); }
  AuditRecorder& recorder() { return outbox_; }

 private:
  void record_arrival(const ClaimedFeed& claimed);
  void apply_expectations();
  [[nodiscard]] std::vector<std::string> subject_names() const;

  std::shared_ptr<const FeedPlan> plan_;
  MessageReader& reader_;
  Outbox outbox_;
  Router router_;
  RoutedReadings routed_;
  std::vector<std::function<void()>> expectations_;  // which wait until the readings in hand have been taken
  AssetContext context_;
  LiveAssets assets_;
  std::vector<std::optional<Checkpoint>>
      unusable_;  // here, for want of their models; the next holder may have them
  std::optional<StalenessMonitor> silence_;
  FeedConsumer consumer_;
  std::vector<std::promise<void>> waiting_;
  SteadyTime next_commit_;
  std::size_t commit_bytes_ = 1 << 17;
  std::size_t read_bytes_ = 0;  // since the last commit
  bool has_outbox_ = false;     // in the last commit, which the next one empties
};

}  // namespace eigenwatch
