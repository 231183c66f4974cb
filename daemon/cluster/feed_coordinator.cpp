#include "daemon/cluster/feed_coordinator.h"

#include "io/digest.h"

namespace eigenwatch {
namespace {

constexpr std::size_t kRequestedBytes = 32 << 20;  // by all feeds together
constexpr std::chrono::seconds kLongestHealthyJob(20);

}  // namespace

std::string readings_subject(const Config& config, const AssetSettings& asset) {
  return NatsNames{config.cluster()->name}.readings(nats_token(asset.feed));
}

void FeedCoordinator::configure(const Config& config) {
  std::map<std::string, FeedPlan> plans;
  for (const AssetSettings& asset : config.assets) {
    const std::string token = nats_token(asset.feed);
    plans.try_emplace(token, FeedPlan{token, readings_subject(config, asset), {}, config.checkpoint_every})
        .first->second.assets.push_back(asset);
  }
  std::string feeds = std::to_string(kClusterFormat);
  for (auto& [token, controller] : controllers_) controller.plan.reset();
  feed_of_.clear();
  for (auto& [token, plan] : plans) {
    feeds += ' ' + token;
    feed_of_[plan.subject] = token;
    for (const AssetSettings& asset : plan.assets) feed_of_[asset.name] = token;
    controllers_.try_emplace(token, context_).first->second.plan =
        std::make_shared<FeedPlan>(std::move(plan));
  }
  configured_assets_ = config.assets.size();
  assigned_among_.clear();
  membership_.set_feeds(sha256(feeds).substr(0, 8));
  members_.trusted_from = SteadyTime::max();
}

void FeedCoordinator::take(const NatsMessage& message) {
  const auto found = controllers_.find(FeedConsumer::feed_of(message));
  if (found == controllers_.end() || found->second.pipeline() == nullptr) return;
  if (!arrival_) arrival_ = now();
  FeedController& controller = found->second;
  controller.guarded([&] { messages_ += controller.pipeline()->take(message, *arrival_) ? 1 : 0; });
  touched_.insert(&controller);
}

void FeedCoordinator::end_messages(SteadyTime caught_up_until) {
  caught_up_until_ = caught_up_until;
  arrival_.reset();
  for (FeedController* controller : std::exchange(touched_, {})) advance(*controller);
  if (messages_ == 0) return;
  context_.pipeline.services.metrics(CounterId::kMessages, {context_.pipeline.broker.address})
      .Increment(static_cast<double>(std::exchange(messages_, 0)));
}

void FeedCoordinator::advance(FeedController& controller) {
  const SteadyTime time = now();
  controller.guarded([&] {
    controller.advance(time, members_.can_read(time), is_stopping_);
    if (FeedPipeline* pipeline = controller.pipeline()) {
      pipeline->request(time < members_.trusted_until ? kRequestedBytes / (owned_feeds_ + 1) : 0,
                        members_.oldest_reading, time, caught_up_until_);
    }
  });
}

void FeedCoordinator::follow_membership(SteadyTime last_round) {
  const MemberList before = std::exchange(members_, membership_.members());
  // The others may act on having missed this daemon for as long as their own lists are out of date.
  const bool was_missed = before.absences > 0 && is_member() && !before.is_trusted(last_round);
  if (was_missed || before.absences != members_.absences) {
    for (auto& [token, controller] : controllers_) controller.request_verification();
  }
  if (!is_member() || members_.peers == assigned_among_) return;
  assigned_among_ = members_.peers;
  for (auto& [token, controller] : controllers_) {
    const std::string owner = members_.assigned_owner(token);
    controller.assigned_owner = name_in(owner);
    controller.is_assigned_here = owner == membership_.id();
  }
}

FeedCoordinator::Totals FeedCoordinator::run_round(SteadyTime last_round, SteadyTime caught_up_until) {
  caught_up_until_ = caught_up_until;
  follow_membership(last_round);
  std::erase_if(controllers_, [](const auto& entry) { return !entry.second.plan && entry.second.is_idle(); });
  const SteadyTime start = now();
  Totals totals{.is_cut_off = start >= members_.trusted_until};
  std::size_t feeds = 0;
  std::uint64_t backlog = 0;
  // Jobs are limited, so each round begins where the last one's ran out.
  auto turn = controllers_.upper_bound(last_served_);
  for (std::size_t left = controllers_.size(); left > 0; --left, ++turn) {
    if (turn == controllers_.end()) turn = controllers_.begin();
    FeedController& controller = turn->second;
    if (FeedPipeline* pipeline = controller.pipeline()) {
      ++feeds;
      totals.owned_assets += pipeline->plan()->assets.size();
      backlog += pipeline->backlog();
      controller.guarded([&] { pipeline->tick(caught_up_until, members_.can_read(start)); });
    }
    const std::size_t jobs = context_.jobs;
    advance(controller);
    if (context_.jobs > jobs) last_served_ = turn->first;
    totals.is_cut_off |= start - controller.busy_since().value_or(start) > kLongestHealthyJob;
  }
  owned_feeds_ = feeds;

  Metrics& metrics = context_.pipeline.services.metrics;
  const Metrics::Labels cluster{context_.pipeline.broker.names.name};
  metrics(GaugeId::kClusterDaemons, cluster)
      .Set(totals.is_cut_off ? 0 : static_cast<double>(members_.present.size()));
  metrics(GaugeId::kClusterAssets, cluster).Set(static_cast<double>(configured_assets_));
  metrics(GaugeId::kClusterBacklog, cluster).Set(static_cast<double>(backlog));
  return totals;
}

bool FeedCoordinator::is_idle() const {
  return std::ranges::all_of(controllers_, [](const auto& entry) { return entry.second.is_idle(); });
}

FeedController* FeedCoordinator::controller_of(const std::string& name) {
  const auto feed = feed_of_.find(name);
  return feed == feed_of_.end() ? nullptr : &controllers_.find(feed->second)->second;
}

Runtime::Assets FeedCoordinator::owned_assets() const {
  Runtime::Assets owned;
  for (const auto& [token, controller] : controllers_) {
    if (controller.pipeline() == nullptr) continue;
    for (const auto& asset : controller.pipeline()->assets().assets()) owned.push_back(asset.get());
  }
  return owned;
}

std::string FeedCoordinator::explain_absence(const std::string& asset) {
  const FeedController* controller = controller_of(asset);
  if (controller == nullptr) return "there is no asset " + asset;
  const std::optional<std::string> owner = controller->other_owner();
  return owner ? fmt::format("{} is owned by another daemon, {}", asset, *owner)
               : asset + " is moving between daemons; try again in a moment";
}

ClusterStatus FeedCoordinator::status() const {
  ClusterStatus status{context_.pipeline.broker.names.name, context_.pipeline.daemon};
  for (const std::string& id : members_.present) status.daemons.insert(name_in(id));
  for (const auto& [token, controller] : controllers_) {
    if (controller.pipeline() != nullptr || !controller.plan) continue;
    for (const AssetSettings& asset : controller.plan->assets)
      status.elsewhere.emplace_back(asset.name, controller.other_owner());
  }
  return status;
}

}  // namespace eigenwatch
