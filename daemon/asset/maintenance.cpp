#include "daemon/asset/maintenance.h"

#include "core/error.h"
#include "core/text.h"
#include "core/train/revision.h"

namespace eigenwatch {
namespace {

const std::string& subject_of(const Action& action) {
  return action.sensor.empty() ? action.asset : action.sensor;
}

bool is_watched(const Model& model, const std::string& name) {
  const std::optional<std::size_t> sensor = model.find_sensor(name);
  return sensor && model.sensors[*sensor].role != Role::kRetired;
}

}  // namespace

std::string Maintenance::begin(Action& action, const Model* model) {
  if (!action.sensor.empty()) {
    if (model == nullptr)
      throw Error("{} has no model yet, so only the whole asset can be taken out for maintenance",
                  action.asset);
    action.sensor = model->sensors[require_sensor(*model, action.sensor)].name;
  }
  orders_[action.sensor] = {action.by, action.until};
  return fmt::format("{} is out for maintenance until {}.", subject_of(action),
                     action.until ? format_time(*action.until) : "it is released");
}

std::string Maintenance::end(Action& action, const Model* model) {
  const auto sensor_of = [&](const std::string& name) {
    return model != nullptr ? model->find_sensor(name) : std::nullopt;
  };
  const auto order = std::ranges::find_if(orders_, [&](const auto& one) {
    return one.first == action.sensor ||
           (sensor_of(one.first) && sensor_of(one.first) == sensor_of(action.sensor));
  });
  if (order == orders_.end()) throw Error("{} is not out for maintenance", subject_of(action));
  std::string summary = subject_of(action) + " is watched again.";
  action.sensor = order->first;
  orders_.erase(order);
  return summary;
}

std::vector<ActionRecord> Maintenance::end_expired(const std::string& asset, Time now, const Model* model) {
  std::vector<ActionRecord> ended;
  for (const auto& [sensor, order] : orders_) {
    const bool is_gone = !sensor.empty() && model != nullptr && !is_watched(*model, sensor);
    if (!is_gone && (!order.until || *order.until > now)) continue;
    const Action release{.type = ActionType::kRelease,
                         .asset = asset,
                         .by = is_gone ? "the daemon" : "the clock",
                         .sensor = sensor};
    ended.push_back(
        {release, subject_of(release) + (is_gone ? " is no longer watched at all." : " is watched again.")});
  }
  for (const ActionRecord& record : ended) orders_.erase(record.action.sensor);
  return ended;
}

SensorSet Maintenance::sensors_in(const Model& model) const {
  SensorSet sensors;
  for (const auto& [name, order] : orders_) {
    if (const auto sensor = model.find_sensor(name)) sensors.push_back(*sensor);
  }
  return sensors;
}

}  // namespace eigenwatch
