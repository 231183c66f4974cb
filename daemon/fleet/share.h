#pragma once

#include "daemon/fleet/steward.h"

namespace eigenwatch {

// Runs a job on a thread that may wait, and then what it returns on the scoring thread.
using Sequel = std::function<void()>;
using Delegate = std::function<void(std::function<Sequel()> job)>;

// This daemon's part in one feed: it takes the feed when that is due to it, commits while it holds it, and
// hands it on when it is due to another. It has one job under way at a time. Only the scoring thread touches
// it.
class Share {
 public:
  struct Tools {
    Holding::Tools holding;
    Steward::Tools steward;
    Delegate delegate;
    std::size_t jobs = 0;  // of all shares, under way
    std::set<std::string>
        in_hand;  // assets, which a reload may give to another share before the first is done
  };

  explicit Share(Tools& tools) : tools_(tools) {}
  Share(const Share&) = delete;
  Share& operator=(const Share&) = delete;

  // Null once the config has no such feed. A feed that is held under another plan is let go, and taken anew.
  std::shared_ptr<const FeedPlan> plan;

  // The name of the daemon that should hold it, and whether that is this one.
  std::string due_holder;
  bool is_due = false;

  // Call when this daemon may have been missed, and so ousted.
  void doubt() { is_doubted_ = true; }

  // Starts the job that is needed, if none is under way.
  void tend(SteadyTime now, bool may_claim, bool is_stopping);

  // Null unless it is held.
  [[nodiscard]] Holding* holding() const { return holding_.get(); }

  [[nodiscard]] bool is_idle() const { return !holding_ && !busy_since_; }
  [[nodiscard]] std::optional<SteadyTime> busy_since() const { return busy_since_; }

 private:
  void begin(std::function<Sequel()> job);
  void claim();
  void commit(SteadyTime now);
  void hand_on(SteadyTime now, const std::string& reason);
  void lose(const std::string& reason, bool is_ousted);
  void forget_meters() const;

  Tools& tools_;
  std::unique_ptr<Holding> holding_;
  std::unique_ptr<Steward> steward_;  // which only the job touches, while there is one
  std::vector<std::string> in_hand_;
  std::optional<SteadyTime> busy_since_;
  SteadyTime next_claim_;
  bool is_doubted_ = false;
};

}  // namespace eigenwatch
