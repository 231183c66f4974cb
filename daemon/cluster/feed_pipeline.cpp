#include "daemon/cluster/feed_pipeline.h"

#include "io/digest.h"

namespace eigenwatch {
namespace {

constexpr std::size_t kMostWaitingRecords = 1000;
constexpr std::size_t kClearedMoved = 20;

// A fast feed commits once it has read this many times the size of its state, which bounds what a takeover
// must read again.
constexpr std::size_t kReadPerCommit = 16;

}  // namespace

std::vector<std::string> FeedPlan::asset_names() const {
  std::vector<std::string> names;
  for (const AssetSettings& asset : assets) names.push_back(asset.name);
  return names;
}

FeedPipeline::FeedPipeline(std::shared_ptr<const FeedPlan> plan, ClaimedFeed claimed, const Context& tools)
    : plan_(std::move(plan)),
      reader_(tools.reader),
      outbox_(claimed.state.alert_index, tools.daemon, tools.publish),
      router_(tag_rules_of(plan_->assets)),
      context_{tools.metrics,
               outbox_,
               tools.storage_writer,
               tools.training_executor,
               StartReason::kHandover,
               [this](const std::string& asset, const std::vector<std::string>& sensors, bool open) {
                 expectations_.emplace_back([this, asset, sensors, open] {
                   router_.expect(*router_.find_asset(asset), sensors, open, routed_);
                 });
               }},
      consumer_(tools.broker, tools.throttle, plan_->token, claimed.place, plan_->commit_every) {
  record_arrival(claimed);
  for (std::size_t i = 0; i < plan_->assets.size(); ++i) {
    const AssetSettings& asset = plan_->assets[i];
    FeedState::Asset& saved = claimed.state.assets[asset.name];
    const AlertIndex::AssetAlerts& asset_alerts = claimed.state.alert_index.asset_alerts(asset.name);
    unusable_.push_back(claimed.model_managers[i].is_damaged() ? saved.checkpoint : std::nullopt);
    assets_.push_back(std::make_unique<LiveAsset>(asset, std::move(claimed.model_managers[i]), context_,
                                                  std::move(saved.checkpoint), asset_alerts));
    router_.mark(i) = {saved.last_seq, saved.last_seq_time};
    tools.metrics(GaugeId::kAlerts, {asset.name}).Set(static_cast<double>(asset_alerts.open_alerts.size()));
    tools.metrics(GaugeId::kAssetOwned, {asset.name}).Set(1);
  }
  outbox_.close_orphans(plan_->asset_names(), {plan_->subject});
  silence_.emplace(assets_, std::vector{plan_->subject}, outbox_, claimed.state.alert_index, plan_->subject);
  for (std::size_t i = 0; i < assets_.size(); ++i) {
    if (assets_[i]->has_scored()) silence_->expect_on(i, 0);
  }
  if (const std::size_t open_alerts = outbox_.alert_index().asset_alerts(plan_->subject).open_alerts.size())
    tools.metrics(GaugeId::kAlerts, {plan_->subject}).Set(static_cast<double>(open_alerts));
}

std::vector<std::string> FeedPipeline::subject_names() const {
  std::set<std::string> names;
  for (const AssetSettings& asset : plan_->assets) names.insert(asset.name);
  for (const auto& [name, asset_alerts] : outbox_.alert_index().by_subject) {
    if (!asset_alerts.open_alerts.empty() || name == plan_->subject) names.insert(name);
  }
  return {names.begin(), names.end()};
}

void FeedPipeline::record_arrival(const ClaimedFeed& claimed) {
  for (const std::string& name : subject_names()) {
    Json record{{"asset", name}, {"after", claimed.place.sequence}};
    if (!claimed.from.empty()) record["from"] = claimed.from;
    record["resume"] = to_json(outbox_.alert_index().part({name}, kClearedMoved));
    outbox_.record("taken", record);
    if (claimed.damage.empty()) continue;
    const std::string summary = claimed.damage + ". It starts afresh.";
    log_error(name + ": " + summary);
    outbox_.record("checkpoint_refused", {{"asset", name}, {"summary", summary}});
  }
}

void FeedPipeline::apply_expectations() {
  for (const auto& expect : std::exchange(expectations_, {})) expect();
}

bool FeedPipeline::take(const NatsMessage& message, SteadyTime now) {
  if (!consumer_.take(message, now)) return false;
  read_bytes_ += message.data.size() + 1;
  apply_expectations();
  reader_.take({.payload = message.data, .stored = message.stored},
               assets_.size() == 1 ? std::optional<std::size_t>(0) : std::nullopt, router_, routed_);
  reader_.count(routed_);
  for (const auto& [asset, name] : routed_.new_slots) assets_[asset]->add_slot(name);
  for (const Batch::Entry& entry : routed_.batch.entries) {
    silence_->heard(entry.source, 0, now);
    assets_[entry.source]->take(routed_.batch.readings(entry), now);
  }
  routed_.clear();
  return true;
}

void FeedPipeline::ask(std::size_t bytes, Time oldest, SteadyTime now, SteadyTime heard_until) {
  consumer_.note_oldest(oldest);
  consumer_.ask(outbox_.size() < kMostWaitingRecords ? bytes : 0, now, heard_until);
}

void FeedPipeline::tick(SteadyTime now, bool is_heard) {
  const bool is_drained = is_heard && consumer_.is_drained();
  for (const auto& asset : assets_) asset->tick(now, is_drained);
  if (is_drained) silence_->check(now);
  if (!is_heard) silence_->excuse(now);
}

bool FeedPipeline::needs_commit(SteadyTime now) const {
  if (outbox_.size() > 0 || !waiting_.empty() || read_bytes_ > kReadPerCommit * commit_bytes_) return true;
  const auto has_changed = [](const auto& asset) { return asset->needs_checkpoint(SteadyTime::max()); };
  return now >= next_commit_ && (has_outbox_ || read_bytes_ > 0 || std::ranges::any_of(assets_, has_changed));
}

Commit FeedPipeline::commit(SteadyTime now) {
  Commit commit{
      .place = consumer_.place(), .receipt = consumer_.receipt(), .waiting = std::exchange(waiting_, {})};
  FeedState& state = commit.state;
  state.alert_index = outbox_.alert_index().part(subject_names(), kClearedMoved);
  state.batch = random_secret().substr(0, 16);
  state.outbox = outbox_.take_records();
  for (std::size_t i = 0; i < assets_.size(); ++i) {
    LiveAsset& asset = *assets_[i];
    FeedState::Asset& saved = state.assets[asset.settings().name];
    saved = {std::nullopt, asset.model_manager().lineage(), router_.mark(i).sequence, router_.mark(i).newest};
    if (asset.model_manager().is_damaged()) {
      saved.checkpoint = unusable_[i];
    } else {
      (saved.checkpoint = asset.checkpoint(now))->sequence = state.alert_index.sequence;
    }
    if (asset.model_manager().in_service())
      commit.models.push_back(asset.model_manager().in_service().stored);
  }
  has_outbox_ = !state.outbox.empty();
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
