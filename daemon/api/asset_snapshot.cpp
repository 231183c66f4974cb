#include "daemon/api/asset_snapshot.h"

#include <cmath>

#include "core/text.h"

namespace eigenwatch {
namespace {

constexpr std::size_t kPeaksShown = 32;

Condition own_condition(const LiveAsset& asset) {
  if (asset.maintenance().covers_asset()) return Condition::kMaintenance;
  if (!asset.has_had_readings()) return Condition::kWaiting;
  if (asset.state() == AssetState::kLearning) return Condition::kLearning;
  if (asset.monitor() == nullptr) return Condition::kWaiting;
  return asset.monitor()->activity() == Activity::kStopped ? Condition::kStopped : Condition::kNormal;
}

void add_adaptation(const Adaptation& adaptation, Json& fields) {
  fields.update({{"candidate", nullptr}, {"gathering", nullptr}});
  if (const std::optional<Candidate>& candidate = adaptation.candidate()) {
    const ModelDistance& drift = candidate->drift;
    fields["candidate"] = {{"model", short_hash(candidate->model.model().hash)},
                           {"accepted", candidate->accepted},
                           {"angle", drift.angle},
                           {"shift", drift.shift},
                           {"widening", drift.widening},
                           {"new_modes", drift.new_modes},
                           {"slight", drift.is_slight()},
                           {"objection", drift.is_slight() ? Json() : Json(drift.objection)}};
  }
  if (const CandidateTrainer* trainer = adaptation.trainer()) {
    fields["gathering"] = {{"samples", trainer->gathered()},
                           {"of", trainer->plan().samples},
                           {"accepted", trainer->plan().accept_all},
                           {"paused", trainer->is_paused()}};
  }
  if (!adaptation.problem().empty()) fields["trouble"] = adaptation.problem();
}

void add_state(const LiveAsset& asset, Json& fields) {
  if (const std::string& problem = asset.model_saver().problem(); !problem.empty())
    fields["unstored"] = problem;
  if (asset.state() == AssetState::kLearning) {
    const InitialTrainer& trainer = asset.initial_trainer();
    fields["learning"] = {{"samples", trainer.gathered()}, {"of", asset.settings().learn->samples}};
    if (!trainer.problem().empty()) fields["trouble"] = trainer.problem();
  } else if (asset.state() == AssetState::kWatching) {
    const Model& model = asset.monitor()->model();
    fields.update({{"model", short_hash(model.hash)},
                   {"provisional", model.provisional},
                   {"approved", short_hash(asset.models().approved().model().hash)},
                   {"can_roll_back", asset.models().can_roll_back()},
                   {"score", asset.metrics().score()}});
    add_adaptation(asset.adaptation(), fields);
  } else {
    fields["damaged"] = asset.problem();
  }
}

}  // namespace

AssetStatus status_of(const LiveAsset& asset) {
  const Condition condition = own_condition(asset);
  Json fields{{"asset", asset.name()},
              {"samples", asset.metrics().samples()},
              {"model", nullptr},
              {"condition", name_of(condition)},
              {"last_sample", nullptr},
              {"peaks", Json::array()},
              {"maintenance", Json::array()}};
  for (const auto& [sensor, order] : asset.maintenance().orders()) {
    fields["maintenance"].push_back({{"sensor", sensor.empty() ? Json() : Json(sensor)},
                                     {"until", order.until ? Json(format_time(*order.until)) : Json()}});
  }
  if (const LiveMonitor* monitor = asset.monitor(); monitor != nullptr && monitor->last_sample()) {
    fields["last_sample"] = format_time(*monitor->last_sample());
    Json& peaks = fields["peaks"];
    for (const float peak : monitor->trend().peaks(kPeaksShown))
      peaks.push_back(std::round(peak * 100.0) / 100);
  }
  add_state(asset, fields);
  return {asset.name(), condition, std::move(fields)};
}

AssetSnapshot snapshot_of(const LiveAsset& asset, bool is_overview) {
  AssetSnapshot snapshot{status_of(asset)};
  if (asset.monitor() == nullptr) return snapshot;
  const Monitor& monitor = asset.monitor()->monitor();
  const Trend& trend = asset.monitor()->trend();
  snapshot.model = monitor.prepared();
  if (asset.adaptation().candidate()) snapshot.candidate = asset.adaptation().candidate()->model.prepared;
  snapshot.series = is_overview ? trend.overview() : trend.recent();
  snapshot.stride = is_overview ? trend.stride() : 1;
  snapshot.sensors = monitor.sensors();
  // Offsets are shown against the approved model.
  const std::vector<double>& absorbed = asset.models().absorbed_offsets();
  for (std::size_t i = 0; i < absorbed.size() && asset.state() == AssetState::kWatching; ++i)
    snapshot.sensors[i].offset += absorbed[i];
  if (!asset.maintenance().covers_asset()) return snapshot;

  // The monitor has not seen the readings since the maintenance began.
  const SampleSeries recent = trend.recent();
  for (std::size_t i = 0; i < snapshot.sensors.size(); ++i) {
    const double reading = recent.size() > 0 ? recent.sample(recent.size() - 1)[i] : kNoValue;
    snapshot.sensors[i] = {{monitor.model().sensors[i].name, {}, reading}, 0, Health::kMaintenance};
  }
  return snapshot;
}

}  // namespace eigenwatch
