#pragma once

#include "daemon/cluster/cluster_model_store.h"
#include "daemon/cluster/feed_pipeline.h"
#include "daemon/cluster/membership.h"
#include "daemon/cluster/outbox_publisher.h"
#include "daemon/events/event_writer.h"

namespace eigenwatch {

// Does the part of holding a feed that waits for the broker or the disk, away from the scoring thread. For
// one thread at a time. Its calls throw a LeaseLost.
class FeedCommitter {
 public:
  struct Context {
    Broker& broker;
    const Membership& membership;
    ClusterModelStore& cluster_store;
    EventWriter& event_writer;
    Metrics& metrics;
    Path state_dir;
    const AlertIndex& alert_index_at_start;
  };

  FeedCommitter(std::shared_ptr<const FeedPlan> plan, const Context& tools);
  FeedCommitter(const FeedCommitter&) = delete;
  FeedCommitter& operator=(const FeedCommitter&) = delete;

  // Null while a daemon that is present holds the feed.
  std::optional<ClaimedFeed> claim();

  // Stores it, and only then lets its records out and acknowledges its readings. Returns its size.
  std::size_t commit(Commit commit);

  [[nodiscard]] const FeedPlan& plan() const { return *plan_; }
  [[nodiscard]] bool has_claimed() const { return lease_.lease_record().holder == tools_.membership.id(); }
  void verify() const { lease_.verify(); }
  void release() { lease_.release(); }

 private:
  [[nodiscard]] FeedState own_state() const;
  void publish_outbox(const FeedState& state, std::size_t from);

  std::shared_ptr<const FeedPlan> plan_;
  const Context& tools_;
  FeedLease lease_;
  OutboxPublisher outbox_publisher_;
  std::map<std::string, Json> saved_lineage_;  // the lineages that the cluster store has
};

}  // namespace eigenwatch
