#include "daemon/asset/asset_actions.h"

#include "core/text.h"
#include "core/train/revision.h"

namespace eigenwatch {
namespace {

constexpr std::size_t kSamplesToAccept = 500;

std::string change_maintenance(LiveAsset& asset, Action& action) {
  const Model* model = asset.monitor() != nullptr ? &asset.monitor()->model() : nullptr;
  Maintenance next = asset.maintenance();
  std::string summary =
      action.type == ActionType::kMaintain ? next.begin(action, model) : next.end(action, model);
  asset.set_maintenance(std::move(next));
  return summary;
}

std::string accept_as_normal(LiveAsset& asset, const Action& action) {
  if (!asset.maintenance().empty())
    throw Error("{} cannot learn while any of it is out for maintenance", asset.name());
  const Monitor& monitor = asset.monitor()->monitor();
  const std::size_t samples = action.samples.value_or(kSamplesToAccept);
  const std::optional<std::size_t> sensor = monitor.model().find_sensor(action.sensor);
  std::vector<std::string> suspects;
  for (const std::size_t i : monitor.learnable().suspects) {
    if (i != sensor) suspects.push_back(monitor.model().sensors[i].name);
  }
  asset.accept_as_normal(samples, sensor);
  return fmt::format(
      "The candidate learns the next {} as normal{}. When `status` shows the candidate, run `asset promote`.",
      count_of(samples, "sample"),
      suspects.empty() ? "" : ", with estimates in place of the faulty " + list_of(suspects));
}

std::string begin_rebaseline(LiveAsset& asset, const Action& action) {
  const Model& model = asset.monitor()->model();
  const std::size_t sensor = require_sensor(model, action.sensor);
  require_rebaselinable(model, sensor);
  const std::size_t samples = action.samples.value_or(RebaselineRequests::kDefaultSamples);
  asset.begin_rebaseline({sensor, samples, action.by});
  return fmt::format("{} gets its new baseline from the next {}. The others stay watched.", action.sensor,
                     count_of(samples, "sample"));
}

}  // namespace

void require_watching(const LiveAsset& asset) {
  if (asset.state() == AssetState::kLearning)
    throw Error("{} is still learning its first model", asset.name());
  if (asset.state() != AssetState::kWatching)
    throw Error("{} has no usable model: {}", asset.name(), asset.problem());
}

std::string apply_action(LiveAsset& asset, Action& action) {
  if (action.type == ActionType::kMaintain || action.type == ActionType::kRelease)
    return change_maintenance(asset, action);
  require_watching(asset);
  std::string summary = action.type == ActionType::kRebaseline ? begin_rebaseline(asset, action)
                                                               : accept_as_normal(asset, action);
  require_watching(asset);  // it may have failed over this
  return summary;
}

}  // namespace eigenwatch
