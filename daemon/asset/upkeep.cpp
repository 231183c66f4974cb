// How a LiveAsset, or one of its sensors, goes out for maintenance and comes back.
#include "core/text.h"
#include "core/train/revision.h"
#include "daemon/asset/live_asset.h"

namespace eigenwatch {
namespace {

bool is_watched(const Model& model, const std::string& name) {
  const std::optional<std::size_t> sensor = model.find_sensor(name);
  return sensor && model.sensors[*sensor].role != Role::kRetired;
}

}  // namespace

void LiveAsset::apply_maintenance() {
  is_paused_ = maintenance_.contains("");
  set_level(GaugeId::kMaintenance, is_paused_ ? 1 : 0);
  set_level(GaugeId::kSensorsMaintained, static_cast<double>(maintenance_.size() - (is_paused_ ? 1 : 0)));
  if (!monitor_) return;
  SensorSet sensors;
  for (const auto& [name, until] : maintenance_) {
    if (const auto sensor = model()->find_sensor(name)) sensors.push_back(*sensor);
  }
  monitor_->maintain(std::move(sensors));
  if (is_paused_) monitor_->suspend("The asset is out for maintenance.");
  record_events();
}

std::string LiveAsset::begin_maintenance(Action& action) {
  if (!action.sensor.empty()) {
    if (!monitor_)
      throw Error("{} has no model yet, so only the whole of it can be taken out", settings_.name);
    action.sensor = model()->sensors[require_sensor(*model(), action.sensor)].name;
  }
  maintenance_[action.sensor] = action.until;
  apply_maintenance();
  return fmt::format("{} is out for maintenance until {}.",
                     action.sensor.empty() ? settings_.name : action.sensor,
                     action.until ? format_time(*action.until) : "it is released");
}

std::string LiveAsset::end_maintenance(Action& action) {
  const auto sensor_of = [&](const std::string& name) {
    return monitor_ ? model()->find_sensor(name) : std::nullopt;
  };
  const auto order = std::ranges::find_if(maintenance_, [&](const auto& one) {
    return one.first == action.sensor ||
           (sensor_of(one.first) && sensor_of(one.first) == sensor_of(action.sensor));
  });
  const std::string subject = action.sensor.empty() ? settings_.name : action.sensor;
  if (order == maintenance_.end()) throw Error("{} is not out for maintenance", subject);
  action.sensor = order->first;
  maintenance_.erase(order);
  if (monitor_ && action.sensor.empty()) monitor_->suppress_silence(true);
  apply_maintenance();
  return subject + " is watched again.";
}

void LiveAsset::end_expired_maintenance() {
  for (const auto& [sensor, until] : std::map(maintenance_)) {
    const bool is_gone = !sensor.empty() && model_manager_.in_service() && !is_watched(*model(), sensor);
    if (!is_gone && (!until || *until > wall_now())) continue;
    Action release{.type = ActionType::kRelease,
                   .asset = settings_.name,
                   .by = is_gone ? "the daemon" : "the clock",
                   .sensor = sensor};
    const std::string summary = end_maintenance(release);
    context_.recorder.record_action(release, is_gone ? sensor + " is no longer watched at all." : summary);
  }
}

}  // namespace eigenwatch
