// What the console and operators ask of a ClusterRuntime.
#include "daemon/cluster/cluster_runtime.h"

namespace eigenwatch {
namespace {

constexpr std::chrono::seconds kActionTimeout(8);

}  // namespace

void ClusterRuntime::visit(const std::function<void(const Assets&)>& look) {
  run_in(queue_, [&] {
    Assets owned;
    for (const auto& [token, controller] : controllers_) {
      if (controller.pipeline() == nullptr) continue;
      for (const auto& asset : controller.pipeline()->assets()) owned.push_back(asset.get());
    }
    look(owned);
  });
}

FeedController* ClusterRuntime::controller_of(const std::string& name) {
  const auto feed = feed_of_.find(name);
  return feed == feed_of_.end() ? nullptr : &controllers_.find(feed->second)->second;
}

std::string ClusterRuntime::absence_of(const std::string& asset) {
  const FeedController* controller = controller_of(asset);
  if (controller == nullptr) return Runtime::explain_absence(asset);
  if (controller->is_due || controller->assigned_owner.empty())
    return asset + " is between daemons; try again in a moment";
  return fmt::format("{} is held by another daemon, {}", asset, controller->assigned_owner);
}

std::string ClusterRuntime::explain_absence(const std::string& asset) {
  return run_in(queue_, [&] { return absence_of(asset); });
}

void ClusterRuntime::commit_after(const std::string& name, const std::function<void(FeedPipeline&)>& change) {
  std::future<void> committed = run_in(queue_, [&] {
    FeedController* controller = controller_of(name);
    if (controller == nullptr || controller->pipeline() == nullptr) throw Error("{}", absence_of(name));
    if (is_cut_off_)
      throw Error("nothing can be recorded, as JetStream cannot be used: {}", broker_.last_problem());
    change(*controller->pipeline());
    std::future<void> done = controller->pipeline()->await_commit();
    advance(*controller, steady_now());
    return done;
  });
  if (committed.wait_for(kActionTimeout) != std::future_status::ready)
    throw Error("JetStream has not stored it yet; it counts only if the audit log comes to show it");
  try {
    committed.get();
  } catch (const std::future_error&) {
    throw Error("{} has just gone to another daemon; see there whether this counted", name);
  }
}

std::string ClusterRuntime::act(Action action) {
  std::string summary;
  commit_after(action.asset, [&](FeedPipeline& pipeline) {
    summary = asset_named(pipeline.assets(), action.asset).act(action);
    pipeline.recorder().record_action(action, summary);
  });
  return summary;
}

void ClusterRuntime::note(const Action& action, const std::string& summary) {
  if (run_in(queue_, [&] { return controller_of(action.asset) != nullptr; }))
    return commit_after(action.asset,
                        [&](FeedPipeline& pipeline) { pipeline.recorder().record_action(action, summary); });
  event_writer_.record_action(action, summary);
  event_writer_.await_written();
}

std::string ClusterRuntime::problem() const {
  if (steady_now() - last_round_.load() > kLongestHealthyWait) return "scoring has stalled";
  return is_cut_off_ ? "JetStream cannot be used: " + broker_.last_problem() : "";
}

Json ClusterRuntime::describe_cluster() {
  return run_in(queue_, [&] {
    std::set<std::string> names;
    for (const std::string& id : members_.present) names.insert(name_in(id));
    Json::object_t elsewhere;
    for (const auto& [token, controller] : controllers_) {
      if (controller.pipeline() != nullptr || !controller.plan) continue;
      for (const AssetSettings& asset : controller.plan->assets)
        elsewhere.emplace_back(asset.name, controller.is_due || controller.assigned_owner.empty()
                                               ? Json()
                                               : Json(controller.assigned_owner));
    }
    return Json{{"name", broker_.names.name},
                {"daemon", tools_.pipeline.daemon},
                {"daemons", names},
                {"elsewhere", elsewhere}};
  });
}

}  // namespace eigenwatch
