#pragma once

#include "daemon/cluster/feed_committer.h"

namespace eigenwatch {

// What a job on a worker thread leaves to be done on the scoring thread.
using Continuation = std::function<void()>;

// This daemon's part in one feed: it claims the feed when that is assigned to it, commits while it owns it,
// and hands it over when it is assigned to another. It has one job under way at a time. For the scoring
// thread.
class FeedController {
 public:
  // What all controllers share.
  struct Context {
    FeedPipeline::Context pipeline;
    FeedCommitter::Context committer;
    std::function<void(std::function<Continuation()> job)> run_job;
    std::size_t jobs = 0;  // under way

    // A reload may give an asset to another feed before the first has finished with it.
    std::set<std::string> busy_assets;
  };

  explicit FeedController(Context& context) : context_(context) {}
  FeedController(const FeedController&) = delete;
  FeedController& operator=(const FeedController&) = delete;

  // Null once the config has no such feed. A feed that is owned under another plan is released and claimed
  // anew.
  std::shared_ptr<const FeedPlan> plan;

  // The name of the daemon that should own it, and whether that is this one.
  std::string assigned_owner;
  bool is_assigned_here = false;

  // Call when the others may have missed this daemon, and taken its lease.
  void request_verification() { needs_verification_ = true; }

  // Starts the job that is needed, if none is under way.
  void advance(SteadyTime now, bool may_claim, bool is_stopping);

  // If the work throws, the feed is dropped, to be claimed again from its last commit. Other feeds go on.
  template <typename Work>
  void guarded(const Work& work) {
    try {
      work();
    } catch (const std::exception& error) {
      pipeline_.reset();
      failure_ = error.what();
    }
  }

  // Null unless this daemon owns the feed.
  [[nodiscard]] FeedPipeline* pipeline() const { return pipeline_.get(); }

  [[nodiscard]] std::optional<std::string> other_owner() const {
    return is_assigned_here || assigned_owner.empty() ? std::nullopt : std::optional(assigned_owner);
  }
  [[nodiscard]] bool is_idle() const { return !pipeline_ && !busy_since_ && !failure_; }
  [[nodiscard]] std::optional<SteadyTime> busy_since() const { return busy_since_; }

 private:
  void begin(std::function<Continuation()> job);
  void claim(SteadyTime now);
  void commit(SteadyTime now);
  void hand_over(SteadyTime now, const std::string& reason);
  void lose(const std::string& reason, bool is_lease_lost);
  void count_move(const char* kind) const;
  void forget_metrics() const;
  [[nodiscard]] const SharedServices& services() const { return context_.pipeline.services; }

  Context& context_;
  std::unique_ptr<FeedPipeline> pipeline_;
  std::unique_ptr<FeedCommitter> committer_;  // which only the job touches, while there is one
  std::vector<std::string> busy_assets_;
  std::optional<SteadyTime> busy_since_;
  std::optional<std::string> failure_;
  SteadyTime next_claim_;
  bool needs_verification_ = false;
};

}  // namespace eigenwatch
