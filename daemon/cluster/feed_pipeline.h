#pragma once

#include <future>

#include "daemon/cluster/feed_consumer.h"
#include "daemon/cluster/outbox.h"
#include "daemon/pipeline/asset_pipeline.h"
#include "daemon/pipeline/message_reader.h"
#include "ingest/decode/input_decoder.h"

namespace eigenwatch {

// The assets whose readings come on one subject. They are owned, stored and moved together.
struct FeedPlan {
  std::string token;
  std::string subject;  // also the name under which the feed's own silence is reported
  std::vector<AssetSettings> assets;
  Duration commit_every{};

  [[nodiscard]] std::vector<std::string> asset_names() const;
};

// What a daemon starts from when it takes a feed.
struct ClaimedFeed {
  FeedState state;
  StreamPosition position;
  std::vector<ModelManager> models;  // of each asset in the plan
  std::string from;                  // the daemon that owned it and did not hand it over
  std::string damage;                // why there is no state
};

// All effects of the readings up to one position in the stream.
struct Commit {
  FeedState state;
  StreamPosition position;
  std::string ack_subject;  // see FeedConsumer
  std::vector<std::shared_ptr<const StoredModel>> models;
  std::vector<std::promise<void>> waiting;
};

// The pipeline of one feed that this daemon owns, with a JetStream consumer as its source and an outbox for
// its records. Nothing that it does is seen outside until its commit is stored, so what follows the last
// commit can be dropped, and read again by any daemon. It may be built on any thread, and is then the scoring
// thread's.
class FeedPipeline {
 public:
  // What all feeds share.
  struct Context {
    const SharedServices& services;
    Broker& broker;
    std::string daemon;
    Outbox::Publish publish;
    MessageReader::Context reading;
    std::unique_ptr<InputDecoder> decoder;
    FeedConsumer::CreationThrottle throttle;
  };

  FeedPipeline(std::shared_ptr<const FeedPlan> plan, ClaimedFeed claimed, Context& context);
  FeedPipeline(const FeedPipeline&) = delete;
  FeedPipeline& operator=(const FeedPipeline&) = delete;

  // Returns whether the message contained the feed's next readings.
  bool take(const NatsMessage& message, SteadyTime now);

  // See FeedConsumer. It requests nothing while many records wait to be committed.
  void request(std::size_t bytes, Time oldest, SteadyTime now, SteadyTime caught_up_until);

  void tick(SteadyTime now, bool is_broker_reachable);

  // The future is ready once all so far has been committed and written.
  std::future<void> await_commit() { return waiting_.emplace_back().get_future(); }

  [[nodiscard]] bool needs_commit(SteadyTime now) const;
  Commit commit(SteadyTime now);

  // Its records end with those that say that the assets leave, for this reason.
  Commit last_commit(SteadyTime now, const std::string& reason);

  void note_commit_size(std::size_t bytes) { commit_bytes_ = bytes; }

  AssetPipeline& assets() { return *assets_; }
  AuditRecorder& recorder() { return outbox_; }
  [[nodiscard]] const std::shared_ptr<const FeedPlan>& plan() const { return plan_; }
  [[nodiscard]] std::uint64_t backlog() const { return consumer_.backlog(); }

 private:
  void record_arrival(const ClaimedFeed& claimed);
  [[nodiscard]] std::vector<std::string> subject_names() const;

  std::shared_ptr<const FeedPlan> plan_;
  Context& context_;
  Outbox outbox_;
  MessageReader reader_;
  InputBatch batch_;
  std::optional<AssetPipeline> assets_;

  // Of assets whose models cannot be used here. The next owner may be able to.
  std::map<std::string, std::optional<Checkpoint>> unused_checkpoints_;

  FeedConsumer consumer_;
  std::vector<std::promise<void>> waiting_;
  SteadyTime next_commit_;
  std::size_t commit_bytes_ = 1 << 17;
  std::size_t read_bytes_ = 0;      // since the last commit
  bool has_stored_outbox_ = false;  // in the last commit, which the next one empties
};

}  // namespace eigenwatch
