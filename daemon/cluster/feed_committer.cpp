#include "daemon/cluster/feed_committer.h"

namespace eigenwatch {

FeedCommitter::FeedCommitter(std::shared_ptr<const FeedPlan> plan, const Context& context)
    : plan_(std::move(plan)),
      context_(context),
      lease_(context.broker, plan_->token),
      outbox_publisher_(context.broker, lease_) {}

// A daemon that ran alone brings what it had to a feed that the cluster has never had.
FeedState FeedCommitter::own_state() const {
  FeedState state{.alert_index = context_.alert_index_at_start.part(plan_->asset_names(), SIZE_MAX)};
  for (const AssetSettings& asset : plan_->assets) {
    try {
      state.assets[asset.name].lineage = context_.cluster_store.store().lineage(asset.name);
      state.assets[asset.name].checkpoint = load_checkpoint(context_.state_dir, asset.name);
    } catch (const NewerFormat&) {
      throw;
    } catch (const std::exception& error) {
      log_warning(fmt::format("{}: {}. It joins the fleet without that.", asset.name, error.what()));
    }
  }
  return state;
}

std::optional<ClaimedFeed> FeedCommitter::claim() {
  const std::string& me = context_.membership.id();
  const std::string owner = lease_.lease_record().owner;
  const MemberList members = context_.membership.members();
  if (!members.is_trusted(context_.services.clock.steady()) ||
      (owner != me && members.present.contains(owner)))
    return std::nullopt;
  lease_.claim(me);

  ClaimedFeed claimed{
      .position = lease_.lease_record().position, .from = name_in(owner), .damage = lease_.damage()};
  FeedState& state = claimed.state;
  const bool is_stored = !lease_.lease_record().state.empty();
  try {
    state = is_stored ? lease_.load() : own_state();
  } catch (const DamagedState& damage) {
    claimed.damage = damage.what();
  }
  publish_outbox(state, outbox_publisher_.count_published(state));
  ModelCache cache;
  for (const AssetSettings& asset : plan_->assets) {
    Lineage& lineage = state.assets[asset.name].lineage;
    if (is_stored && !lineage.entries.empty()) {
      saved_lineage_[asset.name] = to_json(lineage);
    } else {
      lineage = context_.cluster_store.saved_lineage(asset.name).value_or(lineage);
    }
    claimed.models.emplace_back(asset, context_.cluster_store.download(lineage), cache, lineage);
  }
  return claimed;
}

// The audit log comes first: if this daemon dies between the two, its outputs have not missed an event.
void FeedCommitter::publish_outbox(const FeedState& state, std::size_t from) {
  if (from == state.outbox.size()) return;
  if (!context_.membership.members().is_trusted(context_.services.clock.steady()))
    lease_.verify();  // a later owner may have published them
  for (const Json& record : std::span(state.outbox).subspan(from))
    context_.services.event_writer.append(record);
  context_.services.event_writer.await_written();
  outbox_publisher_.publish(state, from);
}

std::size_t FeedCommitter::commit(Commit commit) {
  for (const auto& [name, asset] : commit.state.assets)
    context_.cluster_store.upload(asset.lineage, commit.models);
  const std::string bytes = encode_feed_state(commit.state);
  lease_.commit(bytes, commit.position);
  context_.services.metrics(CounterId::kCheckpoints).Increment();
  if (!commit.ack_subject.empty()) context_.broker.client.post(commit.ack_subject, "+ACK");
  publish_outbox(commit.state, 0);
  for (const auto& [name, asset] : commit.state.assets) {
    const Json lineage = to_json(asset.lineage);
    if (std::exchange(saved_lineage_[name], lineage) != lineage)
      context_.cluster_store.save_lineage(name, asset.lineage);
  }
  for (std::promise<void>& waiting : commit.waiting) waiting.set_value();
  return bytes.size();
}

}  // namespace eigenwatch
