// What operators ask of a LiveAsset.
#include "core/text.h"
#include "core/train/revision.h"
#include "daemon/asset/live_asset.h"

namespace eigenwatch {

LiveAsset& asset_named(const LiveAssets& assets, const std::string& name) {
  const auto found =
      std::ranges::find(assets, name, [](const auto& asset) { return asset->settings().name; });
  if (found == assets.end()) throw Error("there is no asset {}", name);
  return **found;
}

std::string LiveAsset::act(Action& action) {
  if (action.type == ActionType::kMaintain) return begin_maintenance(action);
  if (action.type == ActionType::kRelease) return end_maintenance(action);
  if (action.type == ActionType::kReload) {
    if (!settings_.model && !model_manager_.is_damaged())
      throw Error("{} learns its model, and has no file to reload", settings_.name);
    ModelCache files;
    return reload(files, action.by, true);
  }
  if (model_manager_.is_damaged())
    throw Error("{} has no usable model: {}", settings_.name, model_manager_.damage());
  if (!monitor_) throw Error("{} is still learning its first model", settings_.name);
  switch (action.type) {
    case ActionType::kVerdict:  // of a new normal
    case ActionType::kAccept: {
      if (!maintenance_.empty())
        throw Error("{} cannot learn while any of it is out for maintenance", settings_.name);
      const std::size_t samples = action.samples.value_or(kSamplesToAccept);
      const std::optional<std::size_t> sensor = model()->find_sensor(action.sensor);
      adaptation_.accept(samples, sensor);
      std::vector<std::string> accused;
      for (const std::size_t i : monitor_->learnable().accused) {
        if (i != sensor) accused.push_back(model()->sensors[i].name);
      }
      return fmt::format(
          "The candidate learns the next {} as normal{}. Promote it then.", count_of(samples, "sample"),
          accused.empty() ? "" : ", with estimates in place of the accused " + list_of(accused));
    }
    case ActionType::kRebaseline: {
      const std::size_t sensor = require_sensor(*model(), action.sensor);
      require_rebaselinable(*model(), sensor);
      const std::size_t samples = action.samples.value_or(kSamplesToRebaseline);
      std::erase_if(rebaselines_, [&](const auto& asked) { return asked.sensor == sensor; });
      rebaselines_.push_back({sensor, samples, action.by});
      monitor_->begin_rebaseline(sensor);
      record_events();
      return fmt::format("{} gets its new baseline from the next {}. The others stay watched.", action.sensor,
                         count_of(samples, "sample"));
    }
    case ActionType::kPromote:
      adaptation_.collect();
      if (!adaptation_.candidate()) throw Error("{} has no candidate yet", settings_.name);
      model_manager_.install(adaptation_.candidate()->model, true);
      break;
    case ActionType::kRollback:
      model_manager_.roll_back();
      break;
    case ActionType::kRetire: {
      Model revised = revision_of(*model());
      retire(revised, require_sensor(revised, action.sensor));
      model_manager_.install(LoadedModel(encode_model(std::move(revised))), true);
      break;
    }
    default:
      throw Error("{} is no action on an asset", name_of(action.type));
  }
  serve(name_of(action.type), action.by);
  return fmt::format("Model {} is in service.", short_hash(model()->hash));
}

// Its alerts may make it worse.
std::string_view LiveAsset::condition() const {
  if (is_paused_) return "maintenance";
  if (last_arrival_ == SteadyTime()) return "waiting";
  return !monitor_ ? "learning" : activity_ == Activity::kStopped ? "stopped" : "normal";
}

AssetView LiveAsset::view(bool is_overview) const {
  AssetView view{status()};
  if (!monitor_) return view;
  view.model = monitor_->prepared();
  if (adaptation_.candidate()) view.candidate = adaptation_.candidate()->model.prepared;
  view.sensors = monitor_->sensors();
  for (std::size_t i = 0; i < absorbed_.size(); ++i) view.sensors[i].offset += absorbed_[i];
  view.series = is_overview ? trend_->overview() : trend_->recent();
  view.stride = is_overview ? trend_->stride() : 1;
  if (!is_paused_) return view;
  // The monitor has not seen these.
  const SampleSeries recent = trend_->recent();
  for (std::size_t i = 0; i < view.sensors.size(); ++i) {
    view.sensors[i] = {
        {model()->sensors[i].name, {}, recent.size() > 0 ? recent.sample(recent.size() - 1)[i] : kNoValue},
        0,
        Health::kMaintenance};
  }
  return view;
}

Json LiveAsset::status() const {
  constexpr std::size_t kPeaksShown = 32;
  Json status{{"asset", settings_.name},
              {"samples", static_cast<std::uint64_t>(asset_metrics_.samples.Value())},
              {"model", nullptr},
              {"condition", condition()},
              {"last_sample", nullptr},
              {"peaks", Json::array()},
              {"maintenance", Json::array()}};
  for (const auto& [sensor, until] : maintenance_)
    status["maintenance"].push_back({{"sensor", sensor.empty() ? Json() : Json(sensor)},
                                     {"until", until ? Json(format_time(*until)) : Json()}});
  if (monitor_ && aligner_->state().emitted) {
    status["last_sample"] = format_time(*aligner_->state().emitted);
    Json& peaks = status["peaks"];
    for (const float peak : trend_->peaks(kPeaksShown)) peaks.push_back(std::round(peak * 100.0) / 100);
  }
  if (model_manager_.is_damaged()) {
    status["damaged"] = model_manager_.damage();
  } else if (!monitor_) {
    status["learning"] = {{"samples", initial_trainer_ ? initial_trainer_->gathered() : 0},
                          {"of", settings_.learn->samples}};
    if (!problem_.empty()) status["trouble"] = problem_;
  } else {
    status["model"] = short_hash(model()->hash);
    status["provisional"] = model()->provisional;
    status["approved"] = short_hash(model_manager_.approved()->hash);
    status["can_roll_back"] = model_manager_.can_roll_back();
    status["score"] = asset_metrics_.score.Value();
    status.update(adaptation_.status());
  }
  return status;
}

}  // namespace eigenwatch
