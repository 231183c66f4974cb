#pragma once

#include "daemon/fleet/gazette.h"
#include "daemon/fleet/holding.h"
#include "daemon/fleet/model_depot.h"
#include "daemon/fleet/roll_call.h"
#include "daemon/output/herald.h"

namespace eigenwatch {

// Does the part of holding a feed that waits for the broker or the disk, away from the scoring thread. For
// one thread at a time. Its calls throw an Ousted.
class Steward {
 public:
  struct Tools {
    Broker& broker;
    const RollCall& roll_call;
    ModelDepot& depot;
    Herald& herald;
    Metrics& metrics;
    Path state_dir;
    const Ledger& ledger_at_start;
  };

  Steward(std::shared_ptr<const FeedPlan> plan, const Tools& tools);
  Steward(const Steward&) = delete;
  Steward& operator=(const Steward&) = delete;

  // Null while a daemon that is present holds the feed.
  std::optional<Inheritance> claim();

  // Stores it, and only then lets its records out and acknowledges its readings. Returns its size.
  std::size_t commit(Commit commit);

  [[nodiscard]] const FeedPlan& plan() const { return *plan_; }
  [[nodiscard]] bool has_claimed() const { return deed_.title().holder == tools_.roll_call.id(); }
  void verify() const { deed_.verify(); }
  void release() { deed_.release(); }

 private:
  [[nodiscard]] FeedState own_state() const;
  void let_out(const FeedState& state, std::size_t from);

  std::shared_ptr<const FeedPlan> plan_;
  const Tools& tools_;
  Deed deed_;
  Gazette gazette_;
  std::map<std::string, Json> filed_;  // the lineages that the depot has
};

}  // namespace eigenwatch
