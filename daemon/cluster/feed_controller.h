#pragma once

#include "daemon/cluster/feed_committer.h"

namespace eigenwatch {

// Runs a job on a thread that may wait, and then what it returns on the scoring thread.
using Continuation = std::function<void()>;
using JobRunner = std::function<void(std::function<Continuation()> job)>;

// This daemon's part in one feed: it takes the feed when that is due to it, commits while it holds it, and
// hands it on when it is due to another. It has one job under way at a time. Only the scoring thread touches
// it.
class FeedController {
 public:
  struct Context {
    FeedPipeline::Context pipeline;
    FeedCommitter::Context committer;
    JobRunner run_job;
    std::size_t jobs = 0;  // of all shares, under way
    std::set<std::string>
        busy_assets;  // assets, which a reload may give to another share before the first is done
  };

  explicit FeedController(Context& tools) : tools_(tools) {}
  FeedController(const FeedController&) = delete;
  FeedController& operator=(const FeedController&) = delete;

  // Null once the config has no such feed. A feed that is held under another plan is let go, and taken anew.
  std::shared_ptr<const FeedPlan> plan;

  // The name of the daemon that should hold it, and whether that is this one.
  std::string assigned_owner;
  bool is_due = false;

  // Call when this daemon may have been missed, and so ousted.
  void request_verification() { needs_verification_ = true; }

  // Starts the job that is needed, if none is under way.
  void advance(SteadyTime now, bool may_claim, bool is_stopping);

  // Null unless it is held.
  [[nodiscard]] FeedPipeline* pipeline() const { return pipeline_.get(); }

  [[nodiscard]] bool is_idle() const { return !pipeline_ && !busy_since_; }
  [[nodiscard]] std::optional<SteadyTime> busy_since() const { return busy_since_; }

 private:
  void begin(std::function<Continuation()> job);
  void claim();
  void commit(SteadyTime now);
  void hand_over(SteadyTime now, const std::string& reason);
  void lose(const std::string& reason, bool is_lease_lost);
  void forget_metrics() const;

  Context& tools_;
  std::unique_ptr<FeedPipeline> pipeline_;
  std::unique_ptr<FeedCommitter> committer_;  // which only the job touches, while there is one
  std::vector<std::string> busy_assets_;
  std::optional<SteadyTime> busy_since_;
  SteadyTime next_claim_;
  bool needs_verification_ = false;
};

}  // namespace eigenwatch
