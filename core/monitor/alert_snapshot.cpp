#include "core/monitor/alert_snapshot.h"

#include <algorithm>

#include "core/tuning.h"

namespace eigenwatch {
namespace {

// Drops the sensors that get no new number, and all that is standardized for one model. Returns whether the
// alert still has a subject.
template <typename Number>
bool renumber(Alert& alert, Number number) {
  const auto one = [&](std::size_t& sensor) {
    const std::optional<std::size_t> found = number(sensor);
    if (found) sensor = *found;
    return found.has_value();
  };
  const auto all = [&](SensorSet& sensors) {
    for (std::size_t sensor : std::exchange(sensors, {})) {
      if (one(sensor)) sensors.push_back(sensor);
    }
    return !sensors.empty();
  };
  if (auto* fault = alert.as<SensorFault>()) {
    const bool is_known = one(fault->sensor);
    all(fault->lookalikes);
    fault->baseline = {.chart = fault->baseline.chart};
    fault->calm = 0;
    return is_known;
  }
  if (auto* change = alert.as<AssetChange>()) {
    for (Effect effect : std::exchange(change->effects, {})) {
      if (one(effect.sensor)) change->effects.push_back(effect);
    }
    all(change->involved);
    change->baseline = {};
    change->calm = -tuning::kAssetCalm;  // the sample score's averages need time to fill again
  }
  if (auto* fault = alert.as<DataFault>()) return all(fault->sensors);
  if (auto* moved = alert.as<ConstantMoved>()) return one(moved->sensor);
  if (auto* unknown = alert.as<UnknownMode>()) return one(unknown->sensor);
  return true;
}

}  // namespace

AlertSnapshot snapshot_of(Alert alert, const Model& model) {
  AlertSnapshot result;
  renumber(alert, [&](std::size_t sensor) -> std::optional<std::size_t> {
    result.names.push_back(model.sensors[sensor].name);
    return result.names.size() - 1;
  });
  result.alert = std::move(alert);
  return result;
}

std::optional<Alert> carried_over(const AlertSnapshot& snapshot, const Model& model) {
  Alert alert = snapshot.alert;
  const bool needs_relations = alert.as<SensorFault>() != nullptr || alert.as<AssetChange>() != nullptr;
  const bool has_subject = renumber(alert, [&](std::size_t sensor) {
    const auto found =
        sensor < snapshot.names.size() ? model.find_sensor(snapshot.names[sensor]) : std::nullopt;
    const bool is_watched = found && (needs_relations ? model.sensors[*found].related()
                                                      : model.sensors[*found].role != Role::kRetired);
    return is_watched ? found : std::nullopt;
  });
  if (!has_subject || (alert.as<UnknownMode>() != nullptr && !model.mode_sensor)) return std::nullopt;
  return alert;
}

}  // namespace eigenwatch
