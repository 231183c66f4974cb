#include "core/train/revision.h"

#include <algorithm>

#include "core/detect/score_charts.h"
#include "core/error.h"
#include "core/size_limits.h"
#include "core/text.h"

namespace eigenwatch {

Model revision_of(const Model& model) {
  Model copy = model;
  copy.provenance.parent = model.hash;
  return copy;
}

std::size_t require_sensor(const Model& model, const std::string& name) {
  const auto found = model.find_sensor(name);
  if (!found)
    throw Error("the model has no sensor {}; its sensors are {}", name, list_of(model.sensor_names(), 20));
  return *found;
}

void retire(Model& model, std::size_t sensor) {
  Sensor& retired = model.sensors[sensor];
  if (model.mode_sensor == sensor || (model.running && model.running->sensor == sensor)) {
    throw Error(
        "{} is the running condition or the mode column, so it cannot be retired; fit a new model without it",
        retired.name);
  }
  const auto related = static_cast<double>(std::ranges::count_if(model.sensors, &Sensor::related));
  if (retired.related() && related <= 2)
    throw Error("{} cannot be retired, because fewer than two sensors would be left to check each other",
                retired.name);
  for (Mode& mode : model.modes) {
    if (retired.related()) mode.limits.asset.centre *= (related - 1) / related;
    const Views before(mode.relationships);
    mode.relationships.unit[static_cast<Index>(sensor)] = 0;
    widen_for_loss(before, Views(mode.relationships), mode.limits);
  }
  retired.role = Role::kRetired;
  model.notes.push_back(fmt::format("Retired {}.", retired.name));
}

void rename(Model& model, std::size_t sensor, const std::string& name) {
  if (name.empty() || name.size() > kMaxNameBytes)
    throw Error("a sensor's name must have 1 to {} bytes", kMaxNameBytes);
  if (model.find_sensor(name).value_or(sensor) != sensor)
    throw Error("another sensor is called {} already", name);
  model.sensors[sensor].rename(name);
}

void require_rebaselinable(const Model& model, std::size_t sensor) {
  if (model.sensors[sensor].related()) return;
  throw Error("{} is {}, so the other sensors cannot tell what it should read", model.sensors[sensor].name,
              model.sensors[sensor].role == Role::kRetired ? "retired" : "a constant or a switch");
}

void rebaseline(Model& model, std::size_t sensor, double shift) {
  model.sensors[sensor].offset += shift;
  // Its resting value is no longer known, so only the other sensors can now show that it is stuck.
  for (Mode& mode : model.modes) {
    if (mode.profiles[sensor].rests_at) mode.profiles[sensor].still_limit = 0;
  }
  model.notes.push_back(fmt::format("Rebaselined {} by {:+.4g}.", model.sensors[sensor].name, shift));
}

}  // namespace eigenwatch
