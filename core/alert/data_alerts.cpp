#include "core/alert/data_alerts.h"

#include <algorithm>

#include "core/alert/process_alerts.h"
#include "core/tuning.h"

namespace eigenwatch {
namespace {

void follow(DataChecks& data, SampleNumber now, AlertSet& alerts, Alert& alert, DataFault& fault) {
  for (const std::size_t sensor : fault.sensors) {
    const bool is_holding =
        data.still(sensor) > tuning::kGoodToClear || (fault.is_stale && data.is_carried(sensor));
    if (fault.fault == Fault::kStuck && is_holding) data.mark_faulty(sensor);
  }
  const auto has_recovered = [&](std::size_t sensor) { return data.has_recovered(sensor); };
  if (std::ranges::all_of(fault.sensors, has_recovered)) return alerts.recover(alert, now);
  if (std::erase_if(fault.sensors, has_recovered) > 0) alerts.update(alert);
}

// A changed set-point is an advisory. A constant that keeps moving is a warning until it settles.
void review_constant(const DataChecks& data, const History& history, const Sensor& about, std::size_t sensor,
                     AlertSet& alerts) {
  const SampleNumber now = history.now();
  const double value = data.clean()[sensor];
  const double before = now > history.begin() ? history.reading(now - 1, sensor) : about.lowest;
  const bool has_moved =
      data.still(sensor) == 1 && value != about.lowest && !is_missing(value) && value != before;
  if (!has_moved) return;
  Alert* alert = alerts.find<ConstantMoved>(sensor);
  if (alert == nullptr || alert->recovered) {
    const std::int64_t moves = alert == nullptr ? 0 : alert->as<ConstantMoved>()->moves;
    alert = &alerts.raise(ConstantMoved{sensor, moves}, Severity::kAdvisory, history.time(now), now, alert);
  }
  alert->confirmed = now;
  if (++alert->as<ConstantMoved>()->moves >= tuning::kMovesToWarn)
    alerts.set_severity(*alert, Severity::kWarning);
}

}  // namespace

void report_data_fault(DataChecks& data, const History& history, AlertSet& alerts, Fault fault,
                       std::size_t sensor, SampleNumber onset) {
  const SampleNumber now = history.now();
  const auto time_of = [&](SampleNumber number) { return history.time(number, alerts.period()); };
  const DataFault finding{fault, {sensor}, fault == Fault::kStuck && data.is_carried(sensor)};
  data.mark_faulty(sensor);
  Alert* own = alerts.find<DataFault>(sensor);
  if (own != nullptr && own->is_active()) {
    // A sensor that alternates between missing and impossible readings has one fault, which is already
    // reported.
    DataFault& known = *own->as<DataFault>();
    if (known.sensors.size() > 1 || (known.fault == Fault::kStuck) == (fault == Fault::kStuck)) return;
    known = finding;
    return alerts.update(*own);
  }
  for (Alert& alert : alerts.all()) {
    auto* known = alert.as<DataFault>();
    if (known == nullptr || !alert.is_active() || known->fault != fault) continue;
    if (alert.onset < time_of(onset - tuning::kSameOnset) ||
        alert.onset > time_of(onset + tuning::kSameOnset))
      continue;
    known->sensors.push_back(sensor);
    return alerts.update(alert);
  }
  // A sensor alert raised since this fault began was its first sign, so that alert is reused.
  Alert* first_sign = alerts.find<SensorFault>(sensor);
  const bool was_this = first_sign != nullptr && first_sign->raised >= onset;
  alerts.raise(finding, Severity::kWarning, time_of(onset), now, was_this ? first_sign : own);
}

void review_data(DataChecks& data, const History& history, const PreparedMode& prepared, AlertSet& alerts) {
  const SampleNumber now = history.now();
  for (Alert& alert : alerts.all()) {
    if (!alert.is_active()) continue;
    if (auto* fault = alert.as<DataFault>()) follow(data, now, alerts, alert, *fault);
    if (alert.as<ConstantMoved>() != nullptr && now - alert.confirmed > tuning::kGoodToClear)
      alerts.recover(alert, now);
  }
  for (const std::size_t i : data.unusual()) {
    const Sensor& sensor = prepared.model.sensors[i];
    if (sensor.role == Role::kRetired || alerts.is_withdrawn(i)) continue;
    const DataChecks::Record& record = data.record(i);
    if (record.impossible) {
      report_data_fault(data, history, alerts, Fault::kRange, i, now);
    } else if (record.missing >= sensor.missing_limit) {
      report_data_fault(data, history, alerts, Fault::kMissing, i, now + 1 - record.missing);
    } else if (data.is_stuck(i, prepared)) {
      // A sensor that an earlier fault has driven to a new value may rest there without being stuck.
      const Alert* driven = alerts.find<SensorFault>(i);
      const SampleNumber onset = now + 1 - data.still(i);
      const bool is_driven = driven != nullptr && driven->excludes() &&
                             driven->as<SensorFault>()->onset + tuning::kSameOnset < onset;
      if (!is_driven && (sensor.outside(data.clean()[i]) == 0 || process_warning(alerts) == nullptr))
        report_data_fault(data, history, alerts, Fault::kStuck, i, onset);
    } else if (sensor.role == Role::kConstant) {
      review_constant(data, history, sensor, i, alerts);
    }
  }
}

}  // namespace eigenwatch
