// What the console and operators ask of a FleetWatch.
#include "daemon/fleet/fleet_watch.h"

namespace eigenwatch {
namespace {

constexpr std::chrono::seconds kPatienceForAction(8);

}  // namespace

void FleetWatch::visit(const std::function<void(const Assets&)>& look) {
  run_in(queue_, [&] {
    Assets held;
    for (const auto& [token, share] : shares_) {
      if (share.holding() == nullptr) continue;
      for (const auto& asset : share.holding()->assets()) held.push_back(asset.get());
    }
    look(held);
  });
}

Share* FleetWatch::share_of(const std::string& name) {
  const auto feed = feed_of_.find(name);
  return feed == feed_of_.end() ? nullptr : &shares_.find(feed->second)->second;
}

std::string FleetWatch::absence_of(const std::string& asset) {
  const Share* share = share_of(asset);
  if (share == nullptr) return Watch::explain_absence(asset);
  if (share->is_due || share->due_holder.empty()) return asset + " is between daemons; try again in a moment";
  return fmt::format("{} is held by another daemon, {}", asset, share->due_holder);
}

std::string FleetWatch::explain_absence(const std::string& asset) {
  return run_in(queue_, [&] { return absence_of(asset); });
}

void FleetWatch::commit_after(const std::string& name, const std::function<void(Holding&)>& change) {
  std::future<void> committed = run_in(queue_, [&] {
    Share* share = share_of(name);
    if (share == nullptr || share->holding() == nullptr) throw Error("{}", absence_of(name));
    if (is_cut_off_)
      throw Error("nothing can be recorded, as JetStream cannot be used: {}", broker_.last_trouble());
    change(*share->holding());
    std::future<void> done = share->holding()->await_commit();
    tend(*share, steady_now());
    return done;
  });
  if (committed.wait_for(kPatienceForAction) != std::future_status::ready)
    throw Error("JetStream has not stored it yet; it counts only if the audit log comes to show it");
  try {
    committed.get();
  } catch (const std::future_error&) {
    throw Error("{} has just gone to another daemon; see there whether this counted", name);
  }
}

std::string FleetWatch::act(Action action) {
  std::string summary;
  commit_after(action.asset, [&](Holding& holding) {
    summary = asset_named(holding.assets(), action.asset).act(action);
    holding.scribe().record_action(action, summary);
  });
  return summary;
}

void FleetWatch::note(const Action& action, const std::string& summary) {
  if (run_in(queue_, [&] { return share_of(action.asset) != nullptr; }))
    return commit_after(action.asset,
                        [&](Holding& holding) { holding.scribe().record_action(action, summary); });
  herald_.record_action(action, summary);
  herald_.await_written();
}

std::string FleetWatch::trouble() const {
  if (steady_now() - last_round_.load() > kLongestHealthyWait) return "scoring has stalled";
  return is_cut_off_ ? "JetStream cannot be used: " + broker_.last_trouble() : "";
}

Json FleetWatch::describe_fleet() {
  return run_in(queue_, [&] {
    std::set<std::string> names;
    for (const std::string& id : roll_.present) names.insert(name_in(id));
    Json::object_t elsewhere;
    for (const auto& [token, share] : shares_) {
      if (share.holding() != nullptr || !share.plan) continue;
      for (const AssetSettings& asset : share.plan->assets)
        elsewhere.emplace_back(asset.name,
                               share.is_due || share.due_holder.empty() ? Json() : Json(share.due_holder));
    }
    return Json{{"name", broker_.names.name},
                {"daemon", tools_.holding.daemon},
                {"daemons", names},
                {"elsewhere", elsewhere}};
  });
}

}  // namespace eigenwatch
