#include "store/model_file.h"

#include <algorithm>
#include <set>

#include "core/linalg/kernels.h"
#include "core/train/chart_fit.h"
#include "core/train/options.h"
#include "core/tuning.h"
#include "io/digest.h"
#include "store/factor_fields.h"

namespace eigenwatch::stored {

void describe(auto& field, Sensor& sensor) {
  field("name", sensor.name);
  field("aliases", sensor.aliases);
  field("description", sensor.description);
  field("unit", sensor.unit);
  field("range_low", sensor.range_low);
  field("range_high", sensor.range_high);
  field("role", sensor.role);
  field("lowest", sensor.lowest);
  field("highest", sensor.highest);
  field("offset", sensor.offset);
  field("missing_codes", sensor.missing_codes);
  field("missing_limit", sensor.missing_limit);
}

void describe(auto& field, Relationships& relationships) {
  field("unit", relationships.unit);
  field("lag_weights", relationships.lag_weights);
  field("drift_allowance", relationships.drift_allowance);
  field("level", relationships.factors[kLevel]);
  field("change", relationships.factors[kChange]);
  field("trend", relationships.factors[kTrend]);
  field("ranks", relationships.ranks);
}

void describe(auto& field, ChannelLimits& limits) {
  field("centre", limits.centre);
  field("bound", limits.bound);
}

void describe(auto& field, Limits& limits) {
  field("clip", limits.clip);
  field("distance_clip", limits.distance_clip);
  for (std::size_t c = 0; c < kSensorChannels.size(); ++c) field(kSensorChannels[c].name, limits.sensor[c]);
  field("asset", limits.asset);
}

void describe(auto& field, SensorProfile& profile) {
  field("error", profile.error);
  field("memory", profile.memory);
  field("persistence", profile.persistence);
  field("still_limit", profile.still_limit);
  field("rests_at", profile.rests_at);
  field("jump", profile.jump);
  field("jitter", profile.jitter);
  field("most_jitter", profile.most_jitter);
  field("stepwise", profile.stepwise);
}

void describe(auto& field, ChartFit& fit) {
  field("chart", fit.chart);
  field("block", fit.block);
  field("factor", fit.factor);
  field("windows", fit.windows);
  field("spread", fit.spread);
  field("distance", fit.distance);
  field("region", fit.region);
}

void describe(auto& field, HeldOutPeriod& period) {
  field("from", period.from);
  field("to", period.to);
  field("rows", period.rows);
  field("false_alarms", period.false_alarms);
}

void describe(auto& field, Mode& mode) {
  field("label", mode.label);
  field("relationships", mode.relationships);
  if (field.kReading) {
    const Factor& level = mode.relationships.factors[kLevel];
    require(level.origin.size() == level.columns() && level.offset.size() == level.columns(),
            "a whole factor");
    mode.pca = standardization(level);
  }
  field("singular_values", mode.pca.singular_values);
  field("directions", mode.pca.directions);
  field("stability", mode.stability);
  field("t2_limit", mode.pca_statistics_limits.t2);
  field("spe_limit", mode.pca_statistics_limits.spe);
  field("limits", mode.limits);
  field("charts", mode.charts);
  field("profiles", mode.profiles);
  field("held_out", mode.held_out);
}

void describe(auto& field, RunningCondition& running) {
  field("sensor", running.sensor);
  field("above", running.above);
  field("inclusive", running.inclusive);
  field("threshold", running.threshold);
  field("settle_ns", running.settle);
}

void describe(auto& field, Provenance& provenance) {
  field("version", provenance.version);
  field("data_hash", provenance.data_hash);
  field("parent", provenance.parent);
  field("sources", provenance.sources);
  field("settings", provenance.settings);
  field("timed", provenance.timed);
  field("from", provenance.from);
  field("to", provenance.to);
  field("rows_read", provenance.rows_read);
}

void describe(auto& field, Model& model) {
  field("provisional", model.provisional);
  field("provenance", model.provenance);
  field("notes", model.notes);
  field("false_alarm_rate", model.false_alarm_rate);
  field("period_ns", model.period);
  field("fast_step_ns", model.fast_step);
  field("resampling", model.resampling);
  field("running", model.running);
  field("mode_sensor", model.mode_sensor);
  field("transition", model.transition);
  field("sensors", model.sensors);
  field("modes", model.modes);
}

}  // namespace eigenwatch::stored

namespace eigenwatch {
namespace {

using stored::require;

constexpr std::string_view kKind = "eigenwatch model";
constexpr std::size_t kLeastCharts = static_cast<std::size_t>(Chart::kLevel) + 1;
constexpr int kFirstFormatWithCharts = 3;
constexpr int kLongestBlock = 1 << 20;

void check_mode(const Mode& mode, Index sensors) {
  const auto fits = [&](const auto& values) { return values.rows() == sensors && values.allFinite(); };
  const auto positive = [&](const Vector& values) { return fits(values) && (values.array() > 0).all(); };
  const Relationships& relations = mode.relationships;
  require(fits(relations.unit) && fits(relations.drift_allowance) &&
              relations.drift_allowance.minCoeff() >= 0 && fits(relations.lag_weights) &&
              relations.lag_weights.cols() == kLags,
          "finite relationships for every sensor");
  const auto is_whole = [&](const Factor& factor) {
    return fits(factor.root) && fits(factor.origin) && fits(factor.offset) && factor.rows >= 0;
  };
  require(std::ranges::all_of(relations.factors, is_whole), "a finite factor of every sensor");
  for (const Index rank : relations.ranks)
    require(rank >= 0 && rank % kernels::kLanes == 0 && 2 * rank <= sensors, "a low rank");
  const Pca& pca = mode.pca;
  require(fits(pca.singular_values) && fits(pca.directions) && pca.components() >= 1 &&
              pca.components() <= pca.rank() && mode.stability.size() == pca.components() &&
              pca.rows > static_cast<double>(pca.components()),
          "a valid PCA");
  const Limits& limits = mode.limits;
  const auto valid = [&](const ChannelLimits& channel) {
    return fits(channel.centre) && positive(channel.bound);
  };
  require(std::ranges::all_of(limits.clip, positive) && std::ranges::all_of(limits.sensor, valid) &&
              limits.asset.centre.size() == std::ssize(kAssetChannels) &&
              limits.asset.bound.size() == std::ssize(kAssetChannels) && limits.asset.centre.allFinite() &&
              (limits.asset.bound.array() > 0).all(),
          "a positive limit for every channel");
  require(std::ssize(mode.profiles) == sensors, "a profile of every sensor");
  for (const SensorProfile& profile : mode.profiles)
    require(profile.error > 0 && profile.jump > 0 && profile.jitter > 0 && profile.most_jitter > 0 &&
                profile.memory < 1 && profile.persistence < 1,
            "a valid profile");
  for (std::size_t c = 0; c < mode.charts.size(); ++c) {
    const ChartFit& fit = mode.charts[c];
    const auto kind = static_cast<std::size_t>(fit.chart);
    const bool is_local = fit.chart == Chart::kLocal;
    require((is_local ? c >= kLeastCharts && is_whole(fit.region) && is_whole(fit.factor)
                      : kind == c && (fit.factor.columns() == 0 || is_whole(fit.factor))) &&
                fit.block > 0 && fit.block % 2 == 0 && fit.block <= kLongestBlock && positive(fit.spread) &&
                fit.windows >= 0 && fit.distance > 0,
            "valid charts, in their order");
  }
}

// Formats 1 and 2 had no charts, and other names for some fields.
void migrate(Json& json) {
  if (!json.contains("modes") || !json["modes"].is_array()) return;
  for (Json& mode : json["modes"]) {
    require(mode.is_object() && mode["relationships"].is_object() && mode["habits"].is_array(),
            "a whole mode");
    Json& relationships = mode["relationships"];
    relationships["drift_allowance"] = Json(relationships["wander_alone"]);
    if (!relationships.contains("ranks")) relationships["ranks"] = stored::write(Relationships().ranks);
    mode["profiles"] = Json(mode["habits"]);
    for (Json& profile : mode["profiles"]) {
      if (profile.is_object())
        profile.update({{"stepwise", false}, {"jump", 1}, {"jitter", 1}, {"most_jitter", 1}});
    }
    mode["charts"] = Json::array();
  }
}

// What they lack is worked out from what they have, on the generous side.
void complete_old_mode(Mode& mode) {
  mode.charts = borrowed_charts(mode);
  const auto& [centre, bound] = mode.limits.sensor[kNoiseChannel];
  for (Index i = 0; i < centre.size(); ++i) {
    mode.profiles[i].jump = mode.limits.clip[kChange][i] / tuning::kCreepLimit;
    mode.profiles[i].jitter = std::sqrt(std::max(centre[i], 1.0));
    mode.profiles[i].most_jitter = 2 * std::sqrt(1 + bound[i] / std::max(centre[i], 1.0));
  }
}

void check(const Model& model) {
  const std::size_t sensors = model.sensors.size();
  require(sensors >= 2 && !model.modes.empty(), "a model of two sensors or more");
  require(model.mode_sensor.value_or(0) < sensors && (!model.running || model.running->sensor < sensors),
          "conditions on its own sensors");
  require(model.period >= Duration::zero() && model.period <= kLongestDuration, "a period of at most a year");
  validate_false_alarm_rate(model.false_alarm_rate);
  std::set<std::string_view> names;
  for (const Sensor& sensor : model.sensors) {
    if (!names.insert(sensor.name).second) throw Error("two sensors are called {}", sensor.name);
  }
  for (const Mode& mode : model.modes) check_mode(mode, static_cast<Index>(sensors));
}

}  // namespace

StoredModel encode_model(Model model) {
  check(model);
  model.format = kModelFormat;
  Json json{{"kind", kKind}, {"format", kModelFormat}};
  json.update(stored::write(model));
  std::string text = to_text(json) + '\n';
  model.hash = sha256(text);
  return {std::make_shared<const Model>(std::move(model)), std::move(text)};
}

StoredModel decode_model(std::string text, const std::string& source) {
  Json json = try_parse_json(text);
  if (json.is_discarded())
    throw Error("{} is not an eigenwatch model, or is damaged: it is not valid JSON", source);
  if (!json.is_object() || !json.contains("kind") || json["kind"] != kKind || !json.contains("format") ||
      !json["format"].is_number_unsigned()) {
    throw Error("{} is not an eigenwatch model", source);
  }
  if (json["format"] > kModelFormat) {
    throw NewerFormat(
        "{} is a model of format {}, and this eigenwatch reads only up to format {}; install a newer "
        "eigenwatch",
        source, to_text(json["format"]), kModelFormat);
  }
  Model model{.format = json["format"]};
  try {
    if (model.format < kFirstFormatWithCharts) migrate(json);
    stored::read(json, model);
    check(model);
    for (Mode& mode : model.modes) {
      if (model.format < kFirstFormatWithCharts) complete_old_mode(mode);
      require(mode.charts.size() >= kLeastCharts, "a model with charts");
    }
  } catch (const Error& error) {
    throw Error("the model {} is damaged: {}", source, error.what());
  }
  model.hash = sha256(text);
  return {std::make_shared<const Model>(std::move(model)), std::move(text)};
}

StoredModel load_model(const Path& path) { return decode_model(read_file(path), path.string()); }

}  // namespace eigenwatch
