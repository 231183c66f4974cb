#include "daemon/fleet/holding.h"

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

Holding::Holding(std::shared_ptr<const FeedPlan> plan, Inheritance inheritance, const Tools& tools)
    : plan_(std::move(plan)),
      intake_(tools.intake),
      docket_(inheritance.state.ledger, tools.daemon, tools.publish),
      router_(tag_rules_of(plan_->assets)),
      services_{tools.metrics,
                docket_,
                tools.keeper,
                tools.workshop,
                Before::kHandover,
                [this](const std::string& asset, const std::vector<std::string>& sensors, bool open) {
                  expectations_.emplace_back([this, asset, sensors, open] {
                    router_.expect(*router_.find_asset(asset), sensors, open, routed_);
                  });
                }},
      tap_(tools.broker, tools.pace, plan_->token, inheritance.place, plan_->commit_every) {
  record_arrival(inheritance);
  for (std::size_t i = 0; i < plan_->assets.size(); ++i) {
    const AssetSettings& asset = plan_->assets[i];
    FeedState::Asset& saved = inheritance.state.assets[asset.name];
    const Ledger::Account& account = inheritance.state.ledger.account(asset.name);
    unusable_.push_back(inheritance.offices[i].is_damaged() ? saved.checkpoint : std::nullopt);
    assets_.push_back(std::make_unique<LiveAsset>(asset, std::move(inheritance.offices[i]), services_,
                                                  std::move(saved.checkpoint), account));
    router_.mark(i) = {saved.last_seq, saved.last_seq_time};
    tools.metrics(Level::kAlerts, {asset.name}).Set(static_cast<double>(account.standing.size()));
    tools.metrics(Level::kHeld, {asset.name}).Set(1);
  }
  docket_.close_orphans(plan_->asset_names(), {plan_->subject});
  silence_.emplace(assets_, std::vector{plan_->subject}, docket_, inheritance.state.ledger, plan_->subject);
  for (std::size_t i = 0; i < assets_.size(); ++i) {
    if (assets_[i]->has_scored()) silence_->expect_on(i, 0);
  }
  if (const std::size_t standing = docket_.ledger().account(plan_->subject).standing.size())
    tools.metrics(Level::kAlerts, {plan_->subject}).Set(static_cast<double>(standing));
}

std::vector<std::string> Holding::account_names() const {
  std::set<std::string> names;
  for (const AssetSettings& asset : plan_->assets) names.insert(asset.name);
  for (const auto& [name, account] : docket_.ledger().accounts) {
    if (!account.standing.empty() || name == plan_->subject) names.insert(name);
  }
  return {names.begin(), names.end()};
}

void Holding::record_arrival(const Inheritance& inheritance) {
  for (const std::string& name : account_names()) {
    Json record{{"asset", name}, {"after", inheritance.place.sequence}};
    if (!inheritance.from.empty()) record["from"] = inheritance.from;
    record["resume"] = to_json(docket_.ledger().part({name}, kClearedMoved));
    docket_.record("taken", record);
    if (inheritance.damage.empty()) continue;
    const std::string summary = inheritance.damage + ". It starts afresh.";
    log_error(name + ": " + summary);
    docket_.record("checkpoint_refused", {{"asset", name}, {"summary", summary}});
  }
}

void Holding::apply_expectations() {
  for (const auto& expect : std::exchange(expectations_, {})) expect();
}

bool Holding::take(const NatsMessage& message, SteadyTime now) {
  if (!tap_.take(message, now)) return false;
  read_bytes_ += message.data.size() + 1;
  apply_expectations();
  intake_.take({.payload = message.data, .stored = message.stored},
               assets_.size() == 1 ? std::optional<std::size_t>(0) : std::nullopt, router_, routed_);
  intake_.count(routed_);
  for (const auto& [asset, name] : routed_.new_slots) assets_[asset]->add_slot(name);
  for (const Batch::Entry& entry : routed_.batch.entries) {
    silence_->heard(entry.source, 0, now);
    assets_[entry.source]->take(routed_.batch.readings(entry), now);
  }
  routed_.clear();
  return true;
}

void Holding::ask(std::size_t bytes, Time oldest, SteadyTime now, SteadyTime heard_until) {
  tap_.note_oldest(oldest);
  tap_.ask(docket_.size() < kMostWaitingRecords ? bytes : 0, now, heard_until);
}

void Holding::attend(SteadyTime now, bool is_heard) {
  const bool is_drained = is_heard && tap_.is_drained();
  for (const auto& asset : assets_) asset->attend(now, is_drained);
  if (is_drained) silence_->check(now);
  if (!is_heard) silence_->excuse(now);
}

bool Holding::needs_commit(SteadyTime now) const {
  if (docket_.size() > 0 || !waiting_.empty() || read_bytes_ > kReadPerCommit * commit_bytes_) return true;
  const auto has_changed = [](const auto& asset) { return asset->needs_checkpoint(SteadyTime::max()); };
  return now >= next_commit_ && (has_outbox_ || read_bytes_ > 0 || std::ranges::any_of(assets_, has_changed));
}

Commit Holding::commit(SteadyTime now) {
  Commit commit{.place = tap_.place(), .receipt = tap_.receipt(), .waiting = std::exchange(waiting_, {})};
  FeedState& state = commit.state;
  state.ledger = docket_.ledger().part(account_names(), kClearedMoved);
  state.batch = random_secret().substr(0, 16);
  state.outbox = docket_.take_records();
  for (std::size_t i = 0; i < assets_.size(); ++i) {
    LiveAsset& asset = *assets_[i];
    FeedState::Asset& saved = state.assets[asset.settings().name];
    saved = {std::nullopt, asset.office().lineage(), router_.mark(i).sequence, router_.mark(i).newest};
    if (asset.office().is_damaged()) {
      saved.checkpoint = unusable_[i];
    } else {
      (saved.checkpoint = asset.checkpoint(now))->sequence = state.ledger.sequence;
    }
    if (asset.office().in_service()) commit.models.push_back(asset.office().in_service().stored);
  }
  has_outbox_ = !state.outbox.empty();
  read_bytes_ = 0;
  next_commit_ = now + plan_->commit_every;
  return commit;
}

Commit Holding::last_commit(SteadyTime now, const std::string& reason) {
  Commit last = commit(now);
  for (const std::string& name : account_names())
    docket_.record("left", {{"asset", name}, {"summary", reason}});
  std::ranges::move(docket_.take_records(), std::back_inserter(last.state.outbox));
  return last;
}

}  // namespace eigenwatch
