#include "daemon/fleet/steward.h"

namespace eigenwatch {

Steward::Steward(std::shared_ptr<const FeedPlan> plan, const Tools& tools)
    : plan_(std::move(plan)),
      tools_(tools),
      deed_(tools.broker, plan_->token),
      gazette_(tools.broker, deed_) {}

// A daemon that ran alone brings what it had to a feed that the fleet has never held.
FeedState Steward::own_state() const {
  FeedState state{.ledger = tools_.ledger_at_start.part(plan_->asset_names(), SIZE_MAX)};
  for (const AssetSettings& asset : plan_->assets) {
    try {
      state.assets[asset.name].lineage = tools_.depot.shelf().lineage(asset.name);
      state.assets[asset.name].checkpoint = load_checkpoint(tools_.state_dir, asset.name);
    } catch (const Error& error) {
      log_warning(fmt::format("{}: {}. It joins the fleet without that.", asset.name, error.what()));
    }
  }
  return state;
}

std::optional<Inheritance> Steward::claim() {
  const std::string& me = tools_.roll_call.id();
  const std::string holder = deed_.title().holder;
  const Roll roll = tools_.roll_call.roll();
  if (!roll.is_trusted(steady_now()) || (holder != me && roll.present.contains(holder))) return std::nullopt;
  deed_.claim(me);

  Inheritance inheritance{.place = deed_.title().place, .from = name_in(holder), .damage = deed_.damage()};
  FeedState& state = inheritance.state;
  const bool is_stored = !deed_.title().state.empty();
  try {
    state = is_stored ? deed_.load() : own_state();
  } catch (const DamagedState& damage) {
    inheritance.damage = damage.what();
  }
  let_out(state, gazette_.count_published(state));
  ModelFiles files;
  for (const AssetSettings& asset : plan_->assets) {
    Lineage& lineage = state.assets[asset.name].lineage;
    if (is_stored && !lineage.entries.empty()) {
      filed_[asset.name] = to_json(lineage);
    } else {
      lineage = tools_.depot.filed(asset.name).value_or(lineage);
    }
    inheritance.offices.emplace_back(asset, tools_.depot.fetch(lineage), files, lineage)
        .shelve_if_due(steady_now());
  }
  return inheritance;
}

// The audit log comes first: if this daemon dies between the two, its outputs have not missed an event.
void Steward::let_out(const FeedState& state, std::size_t from) {
  if (from == state.outbox.size()) return;
  if (!tools_.roll_call.roll().is_trusted(steady_now()))
    deed_.verify();  // or a later holder has told of them
  for (const Json& record : std::span(state.outbox).subspan(from)) tools_.herald.enter(record);
  tools_.herald.await_written();
  gazette_.publish(state, from);
}

std::size_t Steward::commit(Commit commit) {
  for (const auto& [name, asset] : commit.state.assets) tools_.depot.deposit(asset.lineage, commit.models);
  const std::string bytes = encode_feed_state(commit.state);
  deed_.commit(bytes, commit.place);
  tools_.metrics(Count::kCheckpoints).Increment();
  if (!commit.receipt.empty()) tools_.broker.link.post(commit.receipt, "+ACK");
  let_out(commit.state, 0);
  for (const auto& [name, asset] : commit.state.assets) {
    const Json lineage = to_json(asset.lineage);
    if (std::exchange(filed_[name], lineage) != lineage) tools_.depot.file(name, asset.lineage);
  }
  for (std::promise<void>& waiting : commit.waiting) waiting.set_value();
  return bytes.size();
}

}  // namespace eigenwatch
