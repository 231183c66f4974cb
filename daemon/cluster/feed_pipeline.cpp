#include "daemon/cluster/feed_pipeline.h"

#include <set>

#include "io/digest.h"

namespace eigenwatch {
namespace {

constexpr std::size_t kMostWaitingRecords = 1000;
constexpr std::size_t kClearedAlertsMoved = 20;

// A fast feed commits once it has read this many times the size of its state, which bounds what a takeover
// must read again.
constexpr std::size_t kReadPerCommit = 16;

}  // namespace

std::vector<std::string> FeedPlan::asset_names() const {
  std::vector<std::string> names;
  for (const AssetSettings& asset : assets) names.push_back(asset.name);
  return names;
}

FeedPipeline::FeedPipeline(std::shared_ptr<const FeedPlan> plan, ClaimedFeed claimed, Context& context)
    : plan_(std::move(plan)),
      context_(context),
      outbox_(claimed.state.alert_index, context.daemon, context.publish, context.services.clock),
      reader_(plan_->assets, context.reading),
      consumer_(context.broker, context.throttle, plan_->token, claimed.position, plan_->commit_every) {
  record_arrival(claimed);
  Metrics& metrics = context.services.metrics;
  std::vector<AssetPipeline::AssetStart> assets;
  for (std::size_t i = 0; i < plan_->assets.size(); ++i) {
    const AssetSettings& asset = plan_->assets[i];
    FeedState::Asset& saved = claimed.state.assets[asset.name];
    if (claimed.models[i].is_damaged()) unused_checkpoints_[asset.name] = saved.checkpoint;
    assets.push_back({asset, std::move(claimed.models[i]), std::move(saved.checkpoint)});
    reader_.router().mark(i) = {saved.last_seq, saved.last_seq_time};
    metrics(GaugeId::kAssetOwned, {asset.name}).Set(1);
  }
  assets_.emplace(AssetContext{context.services, outbox_, StartReason::kHandover,
                               std::bind_front(&MessageReader::expect, &reader_)},
                  std::move(assets), claimed.state.alert_index, std::vector{plan_->subject}, plan_->subject);
  for (const auto& [name, subject] : outbox_.alert_index().assets) {
    if (!subject.open_alerts.empty())
      metrics(GaugeId::kAlerts, {name}).Set(static_cast<double>(subject.open_alerts.size()));
  }
}

// Its assets, and whatever else has alerts in its state.
std::vector<std::string> FeedPipeline::subject_names() const {
  std::set<std::string> names;
  for (const AssetSettings& asset : plan_->assets) names.insert(asset.name);
  for (const auto& [name, subject] : outbox_.alert_index().assets) {
    if (!subject.open_alerts.empty() || name == plan_->subject) names.insert(name);
  }
  return {names.begin(), names.end()};
}

void FeedPipeline::record_arrival(const ClaimedFeed& claimed) {
  for (const std::string& name : subject_names()) {
    Json record{{"asset", name}, {"after", claimed.position.sequence}};
    if (!claimed.from.empty()) record["from"] = claimed.from;
    record["resume"] = to_json(outbox_.alert_index().part({name}, kClearedAlertsMoved));
    outbox_.record("taken", record);
    if (claimed.damage.empty()) continue;
    const std::string summary = claimed.damage + ". It starts afresh.";
    log_error(name + ": " + summary);
    outbox_.record("checkpoint_refused", {{"asset", name}, {"summary", summary}});
  }
}

bool FeedPipeline::take(const NatsMessage& message, SteadyTime now) {
  if (!consumer_.take(message, now)) return false;
  read_bytes_ += message.data.size() + 1;
  batch_.routed.clear();
  batch_.time = now;
  reader_.apply_expectations(batch_.routed);
  reader_.read({.payload = message.data, .stored = message.stored}, *context_.decoder,
               plan_->assets.size() == 1 ? std::optional<std::size_t>(0) : std::nullopt, batch_.routed);
  reader_.count_skipped(batch_.routed);
  assets_->add(batch_);
  assets_->flush();
  return true;
}

void FeedPipeline::request(std::size_t bytes, Time oldest, SteadyTime now, SteadyTime caught_up_until) {
  consumer_.note_oldest(oldest);
  consumer_.request_more(outbox_.size() < kMostWaitingRecords ? bytes : 0, now, caught_up_until);
}

void FeedPipeline::tick(SteadyTime now, bool is_broker_reachable) {
  using InputState = AssetPipeline::InputState;
  assets_->tick(now, !is_broker_reachable     ? InputState::kUnreachable
                     : consumer_.is_drained() ? InputState::kDrained
                                              : InputState::kBacklog);
}

bool FeedPipeline::needs_commit(SteadyTime now) const {
  if (outbox_.size() > 0 || !waiting_.empty() || read_bytes_ > kReadPerCommit * commit_bytes_) return true;
  const auto has_changed = [](const auto& asset) { return asset->needs_checkpoint(SteadyTime::max()); };
  return now >= next_commit_ &&
         (has_stored_outbox_ || read_bytes_ > 0 || std::ranges::any_of(assets_->assets(), has_changed));
}

Commit FeedPipeline::commit(SteadyTime now) {
  Commit commit{.position = consumer_.position(),
                .ack_subject = consumer_.ack_subject(),
                .waiting = std::exchange(waiting_, {})};
  FeedState& state = commit.state;
  for (std::size_t i = 0; i < plan_->assets.size(); ++i) {
    LiveAsset& asset = *assets_->assets()[i];
    const Router::SequenceMark& mark = reader_.router().mark(i);
    FeedState::Asset& saved = state.assets[asset.name()] = {asset.checkpoint(now), asset.models().lineage(),
                                                            mark.sequence, mark.newest};
    if (saved.checkpoint) saved.checkpoint->sequence = outbox_.alert_index().sequence;
    if (asset.models().is_damaged()) saved.checkpoint = unused_checkpoints_[asset.name()];
    if (asset.models().in_service()) commit.models.push_back(asset.models().in_service().stored);
    std::ranges::copy(asset.models().unsaved(), std::back_inserter(commit.models));
  }
  state.alert_index = outbox_.alert_index().part(subject_names(), kClearedAlertsMoved);
  state.batch = random_secret().substr(0, 16);
  state.outbox = outbox_.take_records();
  has_stored_outbox_ = !state.outbox.empty();
  read_bytes_ = 0;
  next_commit_ = now + plan_->commit_every;
  return commit;
}

Commit FeedPipeline::last_commit(SteadyTime now, const std::string& reason) {
  Commit last = commit(now);
  for (const std::string& name : subject_names())
    outbox_.record("left", {{"asset", name}, {"summary", reason}});
  std::ranges::move(outbox_.take_records(), std::back_inserter(last.state.outbox));
  return last;
}

}  // namespace eigenwatch
