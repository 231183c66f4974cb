#pragma once

#include "daemon/cluster/cluster_model_store.h"
#include "daemon/cluster/feed_pipeline.h"
#include "daemon/cluster/membership.h"
#include "daemon/cluster/outbox_publisher.h"

namespace eigenwatch {

// Does the part of owning a feed that waits for the broker or the disk, away from the scoring thread. For
// one thread at a time. Its calls may throw a LeaseLost.
class FeedCommitter {
 public:
  struct Context {
    const SharedServices& services;
    Broker& broker;
    const Membership& membership;
    ClusterModelStore& cluster_store;

    Path state_dir;
    const AlertIndex& alert_index_at_start;
  };

  FeedCommitter(std::shared_ptr<const FeedPlan> plan, const Context& context);
  FeedCommitter(const FeedCommitter&) = delete;
  FeedCommitter& operator=(const FeedCommitter&) = delete;

  // Null while a daemon that is present owns the feed.
  std::optional<ClaimedFeed> claim();

  // Stores the commit, and only then publishes its records and acknowledges its readings. Returns its size.
  std::size_t commit(Commit commit);

  [[nodiscard]] const FeedPlan& plan() const { return *plan_; }
  [[nodiscard]] bool has_claimed() const { return lease_.lease_record().owner == context_.membership.id(); }
  void verify() const { lease_.verify(); }
  void release() { lease_.release(); }

 private:
  [[nodiscard]] FeedState own_state() const;
  void publish_outbox(const FeedState& state, std::size_t from);

  std::shared_ptr<const FeedPlan> plan_;
  const Context& context_;
  FeedLease lease_;
  OutboxPublisher outbox_publisher_;
  std::map<std::string, Json> saved_lineage_;  // the lineages that the cluster store has
};

}  // namespace eigenwatch
