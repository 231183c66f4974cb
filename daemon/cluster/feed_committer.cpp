#include "daemon/cluster/feed_committer.h"

namespace eigenwatch {

FeedCommitter::FeedCommitter(std::shared_ptr<const FeedPlan> plan, const Context& tools)
    : plan_(std::move(plan)),
      tools_(tools),
      lease_(tools.broker, plan_->token),
      outbox_publisher_(tools.broker, lease_) {}

// A daemon that ran alone brings what it had to a feed that the fleet has never held.
FeedState FeedCommitter::own_state() const {
  FeedState state{.alert_index = tools_.alert_index_at_start.part(plan_->asset_names(), SIZE_MAX)};
  for (const AssetSettings& asset : plan_->assets) {
    try {
      state.assets[asset.name].lineage = tools_.cluster_store.store().lineage(asset.name);
      state.assets[asset.name].checkpoint = load_checkpoint(tools_.state_dir, asset.name);
    } catch (const Error& error) {
      log_warning(fmt::format("{}: {}. It joins the fleet without that.", asset.name, error.what()));
    }
  }
  return state;
}

std::optional<ClaimedFeed> FeedCommitter::claim() {
  const std::string& me = tools_.membership.id();
  const std::string holder = lease_.lease_record().holder;
  const MemberList members = tools_.membership.members();
  if (!members.is_trusted(steady_now()) || (holder != me && members.present.contains(holder)))
    return std::nullopt;
  lease_.claim(me);

  ClaimedFeed claimed{
      .place = lease_.lease_record().place, .from = name_in(holder), .damage = lease_.damage()};
  FeedState& state = claimed.state;
  const bool is_stored = !lease_.lease_record().state.empty();
  try {
    state = is_stored ? lease_.load() : own_state();
  } catch (const DamagedState& damage) {
    claimed.damage = damage.what();
  }
  publish_outbox(state, outbox_publisher_.count_published(state));
  ModelCache files;
  for (const AssetSettings& asset : plan_->assets) {
    Lineage& lineage = state.assets[asset.name].lineage;
    if (is_stored && !lineage.entries.empty()) {
      saved_lineage_[asset.name] = to_json(lineage);
    } else {
      lineage = tools_.cluster_store.saved_lineage(asset.name).value_or(lineage);
    }
    claimed.model_managers.emplace_back(asset, tools_.cluster_store.download(lineage), files, lineage)
        .store_if_due(steady_now());
  }
  return claimed;
}

// The audit log comes first: if this daemon dies between the two, its outputs have not missed an event.
void FeedCommitter::publish_outbox(const FeedState& state, std::size_t from) {
  if (from == state.outbox.size()) return;
  if (!tools_.membership.members().is_trusted(steady_now()))
    lease_.verify();  // or a later holder has told of them
  for (const Json& record : std::span(state.outbox).subspan(from)) tools_.event_writer.enter(record);
  tools_.event_writer.await_written();
  outbox_publisher_.publish(state, from);
}

std::size_t FeedCommitter::commit(Commit commit) {
  for (const auto& [name, asset] : commit.state.assets)
    tools_.cluster_store.upload(asset.lineage, commit.models);
  const std::string bytes = encode_feed_state(commit.state);
  lease_.commit(bytes, commit.place);
  tools_.metrics(CounterId::kCheckpoints).Increment();
  if (!commit.receipt.empty()) tools_.broker.link.post(commit.receipt, "+ACK");
  publish_outbox(commit.state, 0);
  for (const auto& [name, asset] : commit.state.assets) {
    const Json lineage = to_json(asset.lineage);
    if (std::exchange(saved_lineage_[name], lineage) != lineage)
      tools_.cluster_store.save_lineage(name, asset.lineage);
  }
  for (std::promise<void>& waiting : commit.waiting) waiting.set_value();
  return bytes.size();
}

}  // namespace eigenwatch
