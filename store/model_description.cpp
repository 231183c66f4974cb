#include "store/model_description.h"

#include <cmath>

#include "core/linalg/closed_form.h"
#include "core/monitor/detection_limits.h"
#include "store/fields.h"
#include "store/model_file.h"

namespace eigenwatch {
namespace {

using stored::write;

Json describe_sensors(const PreparedModel& prepared, std::size_t number) {
  const Model& model = *prepared.model;
  const Mode& mode = model.modes[number];
  const std::vector<Capability> can = capabilities(prepared, number);
  Json sensors = Json::array();
  for (std::size_t i = 0; i < model.sensors.size(); ++i) {
    const Sensor& sensor = model.sensors[i];
    sensors.push_back({{"name", sensor.name},
                       {"mean", mode.pca.mean[static_cast<Index>(i)] + sensor.offset},
                       {"scale", mode.pca.scale[static_cast<Index>(i)]},
                       {"role", can[i].role},
                       {"lowest", sensor.lowest + sensor.offset},
                       {"highest", sensor.highest + sensor.offset},
                       {"explained_by_others", can[i].explained},
                       {"smallest_step", can[i].smallest_step},
                       {"smallest_drift", can[i].smallest_drift},
                       {"description", sensor.description},
                       {"unit", sensor.unit},
                       {"aliases", sensor.aliases}});
  }
  return sensors;
}

Json describe_mode(const PreparedModel& prepared, std::size_t number) {
  const Model& model = *prepared.model;
  const Mode& mode = model.modes[number];
  const Pca& pca = mode.pca;
  const PcaStatistics closed = closed_form_limits(pca, model.false_alarm_rate / 2);
  Json periods = Json::array();
  for (const auto& [from, to, rows, false_alarms] : mode.held_out) {
    periods.push_back(
        {{"from", write(from)}, {"to", write(to)}, {"rows", rows}, {"false_alarms", false_alarms}});
  }
  return {
      {"rows", std::llround(pca.rows)},
      {"label", write(mode.label)},
      {"sensors", describe_sensors(prepared, number)},
      {"components", pca.components()},
      {"singular_values", write(pca.singular_values)},
      {"variance_shares", write(Vector(pca.singular_values.cwiseAbs2() / pca.singular_values.squaredNorm()))},
      {"loadings", write(pca.directions)},
      {"ranks", write(mode.relationships.ranks)},
      {"local_models", std::ranges::count(mode.charts, Chart::kLocal, &ChartFit::chart)},
      {"stability", write(mode.stability)},
      {"condition_number", pca.condition_number()},
      {"limits",
       {{"t2", mode.pca_statistics_limits.t2},
        {"spe", mode.pca_statistics_limits.spe},
        {"t2_closed_form", closed.t2},
        {"spe_closed_form", closed.spe}}},
      {"held_out", periods}};
}

}  // namespace

Json model_summary(const PreparedModel& prepared) {
  const Model& model = *prepared.model;
  constexpr Index kSharesShown = 30;
  constexpr Index kLoadingsShown = 6;
  const Pca& pca = model.modes.front().pca;
  const Provenance& origin = model.provenance;
  const Vector shares = pca.singular_values.cwiseAbs2() / pca.singular_values.squaredNorm();
  const Matrix loadings =
      (pca.directions.leftCols(std::min(pca.components(), kLoadingsShown)) * 1000).array().round() / 1000;
  return {{"model", short_hash(model.hash)},
          {"provisional", model.provisional},
          {"rows", std::llround(model.rows())},
          {"modes", model.modes.size()},
          {"components", pca.components()},
          {"explained", pca.explained(pca.components())},
          {"false_alarm_rate", model.false_alarm_rate},
          {"period_seconds", to_seconds(model.period)},
          {"from", origin.timed ? write(origin.from) : Json()},
          {"to", origin.timed ? write(origin.to) : Json()},
          {"sources", origin.sources},
          {"notes", notes_on(model)},
          {"variance_shares", write(Vector(shares.head(std::min(shares.size(), kSharesShown))))},
          {"loadings", write(loadings)},
          {"sensors", describe_sensors(prepared, 0)}};
}

Json model_description(const PreparedModel& prepared) {
  const Model& model = *prepared.model;
  Json modes = Json::array();
  for (std::size_t m = 0; m < model.modes.size(); ++m) modes.push_back(describe_mode(prepared, m));
  const Provenance& origin = model.provenance;
  Json json{{"hash", model.hash}, {"format", model.format}, {"provisional", model.provisional}};
  json.update(modes[0]);
  json.erase("label");
  json["rows"] = std::llround(model.rows());
  if (model.modes.size() > 1) {
    Factor all(std::ssize(model.sensors));
    for (const Mode& mode : model.modes) all.merge(mode.relationships.factors[kLevel]);
    const Pca whole = decompose(all);
    json["singular_values"] = write(whole.singular_values);
    for (Index i = 0; i < all.columns(); ++i) {
      json["sensors"][i]["mean"] = whole.mean[i] + model.sensors[i].offset;
      json["sensors"][i]["scale"] = whole.scale[i];
    }
  }
  json["false_alarm_rate"] = model.false_alarm_rate;
  json["period_seconds"] = model.period > Duration::zero() ? Json(to_seconds(model.period)) : Json();
  json["modes"] = std::move(modes);
  json["notes"] = notes_on(model);
  json["provenance"] = {{"data_hash", origin.data_hash},
                        {"sources", origin.sources},
                        {"from", origin.timed ? write(origin.from) : Json()},
                        {"to", origin.timed ? write(origin.to) : Json()},
                        {"rows_read", origin.rows_read},
                        {"settings", origin.settings},
                        {"version", origin.version},
                        {"parent", origin.parent.empty() ? Json() : Json(origin.parent)}};
  return json;
}

}  // namespace eigenwatch
