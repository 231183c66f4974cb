#include "core/monitor/monitor.h"

#include <algorithm>
#include <utility>

#include "core/alert/event_builder.h"
#include "core/diagnose/estimate.h"
#include "core/diagnose/tracking.h"
#include "core/error.h"
#include "core/monitor/alert_snapshot.h"
#include "core/monitor/asset_monitor.h"
#include "core/text.h"
#include "core/tuning.h"

namespace eigenwatch {
namespace {

const std::shared_ptr<const PreparedModel>& required(const std::shared_ptr<const PreparedModel>& model) {
  if (!model) throw Error("a monitor needs a model");
  return model;
}

Health health_of(const AssetMonitor& asset, const PreparedMode& mode, std::size_t sensor, float evidence) {
  const auto is_named = [&](bool as_faulty) {
    return std::ranges::any_of(asset.alerts().all(), [&](const Alert& alert) {
      const auto* fault = alert.as<SensorFault>();
      if (contains(alert.sensors(), sensor)) return !as_faulty || alert.excludes();
      return !as_faulty && fault != nullptr && contains(fault->lookalikes, sensor);
    });
  };
  const Role role = mode.model.sensors[sensor].role;
  if (role == Role::kRetired) return Health::kRetired;
  if (contains(asset.maintained(), sensor)) return Health::kMaintenance;
  if (asset.alerts().is_withdrawn(sensor)) return Health::kRebaselining;
  if (is_named(true)) return Health::kFaulty;
  if (is_named(false)) return Health::kSuspect;
  if (role != Role::kChecked || !mode.is_corroborated(sensor)) return Health::kUnchecked;
  return evidence > tuning::kCalmScore ? Health::kNearLimit : Health::kHealthy;
}

}  // namespace

Monitor::Monitor(std::string asset, std::shared_ptr<const PreparedModel> model,
                 std::optional<Duration> silence_limit)
    : prepared_(std::move(model)),
      silence_limit_(silence_limit),
      asset_(std::make_unique<AssetMonitor>(std::move(asset), required(prepared_))) {}

Monitor::Monitor(Monitor&& other) noexcept = default;
Monitor& Monitor::operator=(Monitor&& other) noexcept = default;
Monitor::~Monitor() = default;

void Monitor::require_sensor(std::size_t sensor) const {
  if (sensor >= prepared_->size())
    throw Error("there is no sensor number {}: the model has {}", sensor,
                count_of(prepared_->size(), "sensor"));
}

Assessment Monitor::step(const Sample& sample) {
  const std::size_t width = prepared_->size();
  if (sample.values.size() != width || (!sample.carried.empty() && sample.carried.size() != width)) {
    throw Error(
        "a sample has {}, but the model has {}",
        count_of(sample.values.size() != width ? sample.values.size() : sample.carried.size(), "value"),
        count_of(width, "sensor"));
  }
  return asset_->step(sample, silence_limit(), events_);
}

void Monitor::tick(Duration quiet) { asset_->check_silence(quiet, silence_limit(), events_); }

void Monitor::suppress_silence(bool is_suppressed) { asset_->suppress_silence(is_suppressed); }

void Monitor::adopt(const std::shared_ptr<const PreparedModel>& model) {
  auto next = std::make_unique<AssetMonitor>(asset_->alerts().asset(), required(model));
  next->take_over(*asset_, events_);
  asset_ = std::move(next);
  prepared_ = model;
}

void Monitor::begin_rebaseline(std::size_t sensor) {
  require_sensor(sensor);
  asset_->begin_rebaseline(sensor, events_);
}

void Monitor::maintain(SensorSet sensors) {
  for (const std::size_t sensor : sensors) require_sensor(sensor);
  asset_->maintain(std::move(sensors), events_);
}

void Monitor::suspend(const std::string& reason) { asset_->suspend(reason, events_); }

PcaStatistics Monitor::pca_statistics() { return asset_->pca_statistics(); }

Validated Monitor::validated(std::size_t sensor) const {
  require_sensor(sensor);
  const DataChecks& data = asset_->data();
  const bool is_usable = !is_missing(data.clean()[sensor]);
  const bool is_rebaselining = std::ranges::count(rebaselining(), sensor, &Rebaselining::sensor) > 0;
  if (is_usable && (!contains(excluded(), sensor) || is_rebaselining)) return {data.readings()[sensor]};
  // There is no estimate for a stopped asset, or without readings: the relations do not apply.
  if (asset_->is_stopped() || !asset_->has_readings()) return {};
  const Observations seen = asset_->observations();
  const double estimate = assess(seen, asset_->alerts(), sensor).estimate;
  if (is_missing(estimate)) return {};
  const Sensor& about = model().sensors[sensor];
  const auto sensor_alert = std::ranges::find_if(asset_->alerts().all(), [&](const Alert& alert) {
    return alert.as<SensorFault>() != nullptr && alert.excludes() && alert.sensors().front() == sensor;
  });
  const bool disagrees = is_usable && sensor_alert != asset_->alerts().all().end();
  // A reading that merely disagrees with an extrapolation may be the better of the two. So may one that has
  // crept out of its own trained range, as a season makes it.
  const bool has_crept_out = disagrees && !sensor_alert->as<SensorFault>()->is_sharp &&
                             about.outside(data.clean()[sensor]) > 0 && !seen.outside_range().empty();
  if (has_crept_out || is_extrapolated(seen, sensor, estimate - about.offset))
    return {disagrees ? data.readings()[sensor] : kNoValue};
  return {std::clamp(estimate, about.lowest + about.offset, about.highest + about.offset), true};
}

std::vector<SensorState> Monitor::sensors() const {
  const Observations seen = asset_->observations();
  const bool was_scored = last_time() && asset_->has_readings() && !asset_->is_stopped();
  const double samples_a_day = model().period > Duration::zero()
                                   ? to_seconds(std::chrono::days(1)) / to_seconds(model().period)
                                   : kNoValue;
  std::vector<SensorState> result;
  for (const auto& [offset, uncertainty, rate] : calibrations(seen)) {
    const std::size_t i = result.size();
    const float evidence = seen.scorer.evidence().against(i);
    result.push_back({was_scored ? assess(seen, asset_->alerts(), i)
                                 : Suspect{model().sensors[i].name, {}, seen.data.readings()[i]},
                      evidence, health_of(*asset_, seen.prepared(), i, evidence), offset, uncertainty,
                      rate * samples_a_day});
  }
  return result;
}

SensorSet Monitor::missing() const {
  SensorSet result;
  for (const std::size_t sensor : asset_->data().unusual()) {
    if (asset_->data().record(sensor).missing > 0) result.push_back(sensor);
  }
  return result;
}

const SensorSet& Monitor::excluded() const { return asset_->alerts().faulty(); }

Learnable Monitor::learnable() const {
  Learnable result{.suspects = excluded()};
  for (const Alert& alert : asset_->alerts().all()) {
    if (const auto* fault = alert.as<SensorFault>(); fault != nullptr && alert.is_active())
      result.suspects = with(std::move(result.suspects), fault->sensor);
    if (alert.is_active() && !alert.is_on_instruments() && alert.severity > Severity::kAdvisory)
      result.is_normal = false;
  }
  // Too few sensors are left to estimate the others.
  if (2 * result.suspects.size() > prepared_->modes.front()->views.related) result.is_normal = false;
  return result;
}

Suspect Monitor::healthy_estimate(std::size_t sensor) const {
  require_sensor(sensor);
  const Observations seen = asset_->observations();
  Suspect result = assess(seen, asset_->alerts(), sensor);
  for (const Alert& alert : asset_->alerts().all()) {
    const auto* fault = alert.as<SensorFault>();
    if (fault == nullptr || fault->sensor != sensor || !alert.is_active() || !is_offset(fault->fault))
      continue;
    // For a weakly related sensor, its own reading less the offset is the better estimate, and has its own
    // scatter.
    if (!seen.prepared().is_corroborated(sensor) ||
        is_extrapolated(seen, sensor, result.estimate - model().sensors[sensor].offset))
      std::tie(result.estimate, result.uncertainty) = std::pair(result.reading - fault->size, 0.0);
  }
  return result;
}

std::size_t Monitor::open_alerts() const { return asset_->alerts().all().size(); }

bool Monitor::is_silent() const {
  return std::ranges::any_of(asset_->alerts().all(),
                             [](const Alert& alert) { return alert.as<Silence>() != nullptr; });
}

const std::vector<Rebaselining>& Monitor::rebaselining() const { return asset_->rebaselining(); }
std::optional<Time> Monitor::last_time() const { return asset_->last_time(); }
SampleNumber Monitor::next_sample() const { return asset_->next_sample(); }

MonitorState Monitor::state() const { return asset_->state(); }

void Monitor::restore(MonitorState saved) {
  auto restored = std::make_unique<AssetMonitor>(asset_->alerts().asset(), prepared_);
  restored->restore(std::move(saved));
  asset_ = std::move(restored);
}

void Monitor::skip_to(SampleNumber next, Time last_time) { asset_->skip_to(next, last_time); }

bool Monitor::restore_alert(const AlertSnapshot& snapshot) {
  std::optional<Alert> alert = carried_over(snapshot, model());
  return alert && asset_->restore_alert(std::move(*alert));
}

std::optional<AlertSnapshot> Monitor::snapshot_of(const std::string& id) const {
  const std::list<Alert>& alerts = asset_->alerts().all();
  const auto alert = std::ranges::find(alerts, id, &Alert::id);
  if (alert == alerts.end()) return std::nullopt;
  return eigenwatch::snapshot_of(*alert, model());
}

}  // namespace eigenwatch
