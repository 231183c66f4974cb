#include "replay/config_replay.h"

#include "core/error.h"
#include "core/text.h"
#include "ingest/route/router.h"
#include "store/model_cache.h"

namespace eigenwatch {
namespace {

void load_models(const Config& config, const std::optional<std::string>& only,
                 std::vector<ReplayRequest>& requests) {
  ModelCache cache;
  for (std::size_t i = 0; i < requests.size(); ++i) {
    const AssetSettings& asset = config.assets[i];
    if (asset.model && asset.name == only.value_or(asset.name))
      requests[i].model = cache.load(asset.name, *asset.model).prepared;
  }
}

// Passes each of the history's tags through the router as a message, to find its asset and sensor.
void route_tags(const HistoryReader& history, Router& router, std::optional<std::size_t> only,
                std::vector<ReplayRequest>& requests) {
  RoutedReadings ignored;
  for (std::size_t i = 0; i < requests.size(); ++i) {
    if (requests[i].model) router.expect(i, requests[i].model->model->known_names(), false, ignored);
  }
  std::size_t tag = 0;
  router.on_match = [&](const Router::Match& match) {
    if (match.sensor == nullptr) return;
    ReplayRequest& request = requests[*router.find_asset(match.asset)];
    if (!request.selection) request.selection = Selection(history.tags().size());
    (*request.selection)[tag] = request.model->model->find_sensor(*match.sensor);
  };
  for (; tag < history.tags().size(); ++tag) {
    const std::string_view name = history.tags()[tag];
    const std::size_t mark = name.find(kAssetMark);
    const ReadingGroup report{.asset = name.substr(0, mark == std::string_view::npos ? 0 : mark), .count = 1};
    router.route({{report}, {{name.substr(mark + 1), 0}}}, {.asset = only}, ignored);
  }
}

}  // namespace

ConfigReplay plan_replay(const HistoryReader& history, const Config& config, const ReplayRequest& common,
                         const std::optional<std::string>& only) {
  Router router(tag_rules_of(config.assets));
  if (only && !router.find_asset(*only)) throw Error("{} has no asset {}", config.file.string(), *only);
  std::vector<ReplayRequest> requests(config.assets.size(), common);
  load_models(config, only, requests);
  route_tags(history, router, only ? router.find_asset(*only) : std::nullopt, requests);

  ConfigReplay plan;
  std::vector<std::string> learning;
  std::vector<std::string> absent;
  for (std::size_t i = 0; i < requests.size(); ++i) {
    const AssetSettings& asset = config.assets[i];
    if (asset.name != only.value_or(asset.name)) continue;
    if (!requests[i].selection) {
      (asset.model ? absent : learning).push_back(asset.name);
      continue;
    }
    ReplayRequest& request = plan.requests.emplace_back(std::move(requests[i]));
    request.asset = asset.name;
    if (!request.max_age) request.max_age = asset.max_age;
    if (!request.silence) request.silence = asset.silence;
  }
  if (!learning.empty())
    plan.notes.push_back(fmt::format("Left out the assets that have no model file: {}.", list_of(learning)));
  if (!absent.empty())
    plan.notes.push_back(
        fmt::format("Left out the assets that have no tags in the history file: {}.", list_of(absent)));
  if (plan.requests.empty() && absent.empty())
    throw Error("{} has no model file to replay", list_of(learning));
  if (plan.requests.empty()) {
    throw Error(
        "none of the history file's tags ({}) is a sensor of {}{}", history.tag_list(), list_of(absent),
        absent.size() > 1
            ? ". If several assets have the same sensors, give --asset to say which one the file belongs to"
            : "");
  }
  return plan;
}

}  // namespace eigenwatch
