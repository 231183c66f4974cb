#include "core/alert/process_alerts.h"

#include <algorithm>
#include <cmath>

#include "core/alert/sensor_alerts.h"
#include "core/diagnose/effects.h"
#include "core/diagnose/fault_description.h"
#include "core/diagnose/tracking.h"
#include "core/tuning.h"

namespace eigenwatch {
namespace {

constexpr SampleNumber kStride = RelationsChart::kStride;
constexpr std::size_t kMostListed = 8;

bool is_driver_outside(const Observations& seen) {
  const std::vector<Sensor>& sensors = seen.prepared().model.sensors;
  const auto is_driver = [&](std::size_t i) { return sensors[i].role == Role::kDriver; };
  return std::ranges::any_of(seen.data.unusual(), is_driver) &&
         std::ranges::any_of(seen.outside_range(), is_driver);
}

// Whether a driver is, or has lately been, outside its trained range. The relations are not known to hold
// there.
bool is_extrapolating(const Observations& seen, AlertSet& alerts) {
  const Alert* alert = alerts.find<AssetChange>();
  const std::optional<SampleNumber> outside =
      alert != nullptr ? alert->as<AssetChange>()->driver_outside : std::nullopt;
  return (outside && seen.now() - *outside < tuning::kGradualCalm) || is_driver_outside(seen);
}

Severity severity_of(const Observations& seen, const RelationsScore& misfit, AlertSet& alerts) {
  if (misfit.score > 1 && is_extrapolating(seen, alerts)) return Severity::kAdvisory;
  return misfit.score > tuning::kCriticalProcess ? Severity::kCritical
         : misfit.score > 1                      ? Severity::kWarning
                                                 : Severity::kAdvisory;
}

void describe(const Observations& seen, Severity severity, SampleNumber onset, AssetChange& change) {
  const SensorSet outside = severity == Severity::kAdvisory ? seen.outside_range() : SensorSet();
  if (outside.empty() && change.is_regime && severity == Severity::kAdvisory) return;
  change.is_regime = !outside.empty();
  if (!change.is_regime) {
    change.effects = effects_since(seen, change.baseline, onset);
    return;
  }
  change.effects.clear();
  for (const std::size_t i : outside) {
    const Sensor& sensor = seen.prepared().model.sensors[i];
    const double value = seen.data.clean()[i];
    if (change.effects.size() < kMostListed)
      change.effects.push_back({i, value - std::clamp(value, sensor.lowest, sensor.highest)});
  }
}

// Whether a sensor's alert may have been the first sign of a wider change. A proven step never is.
bool is_precursor(const Observations& seen, const Alert& alert, Severity severity) {
  const auto* fault = alert.as<SensorFault>();
  return fault != nullptr && alert.is_active() && !fault->is_proven && alert.severity <= severity &&
         seen.now() - alert.raised < History::kDepth;
}

// Raises or escalates the asset's alert, and merges its precursors into it.
void open(const Observations& seen, Severity severity, SampleNumber onset, bool is_abrupt, SensorSet involved,
          AlertSet& alerts) {
  Alert* existing = alerts.find<AssetChange>();
  Time onset_time = seen.history.time(onset);
  std::vector<Alert*> merged;
  // A new season says nothing about a sensor's alert.
  const bool is_regime = severity == Severity::kAdvisory && !seen.outside_range().empty();
  for (Alert& alert : alerts.all()) {
    const auto* fault = alert.as<SensorFault>();
    if (is_regime || !is_precursor(seen, alert, severity)) continue;
    involved = with(std::move(involved), fault->sensor);
    merged.push_back(&alert);
    onset = std::min(onset, fault->onset);
    onset_time = std::min(onset_time, alert.onset);
  }
  if (existing != nullptr && existing->is_active())
    involved = united(std::move(involved), existing->as<AssetChange>()->involved);
  if (existing != nullptr && existing->is_active() && seen.now() - existing->raised < History::kDepth) {
    onset = std::min(onset, existing->raised);
    onset_time = std::min(onset_time, existing->onset);
  }
  Alert& alert = alerts.raise(AssetChange{.baseline = baseline_before(seen, onset - kStride),
                                          .is_abrupt = is_abrupt,
                                          .involved = involved,
                                          .moved = seen.now()},
                              severity, onset_time, seen.now(), existing);
  for (Alert* precursor : merged) alerts.supersede(*precursor, alert);
  describe(seen, severity, onset, *alert.as<AssetChange>());
}

// A fault that began under a process warning was measured from samples that were not normal.
void recover(Alert& asset, SampleNumber now, AlertSet& alerts) {
  for (Alert& alert : alerts.all()) {
    auto* fault = alert.as<SensorFault>();
    if (fault != nullptr && asset.severity > Severity::kAdvisory && fault->baseline.sample >= asset.raised)
      fault->baseline = {};
  }
  alerts.recover(asset, now);
}

void follow(const Observations& seen, float score, const RelationsScore& misfit, Alert& alert,
            AlertSet& alerts) {
  AssetChange& change = *alert.as<AssetChange>();
  const SampleNumber now = seen.now();
  const bool is_warning = alert.severity > Severity::kAdvisory;
  if (is_driver_outside(seen)) change.driver_outside = now;
  if (score > 1 || change.driver_outside == now) {
    change.calm = std::max<std::int64_t>(change.calm - tuning::kCalmSetback, 0);
  } else if (score < tuning::kCalmScore) {
    ++change.calm;
  }
  if (now % kStride != 0) return;
  if (is_warning &&
      (misfit.score > tuning::kProcessRelease || stand_out(seen, change.baseline, change.effects))) {
    alert.confirmed = now;
    change.calm = std::min<std::int64_t>(change.calm, tuning::kAssetCalm / 2);
  }
  const bool is_gradual = (!change.is_abrupt || change.driver_outside) && !is_warning;
  if (change.calm >= (is_gradual ? tuning::kGradualCalm : tuning::kAssetCalm))
    return recover(alert, now, alerts);

  const Severity severity = severity_of(seen, misfit, alerts);
  if (!is_warning && severity > Severity::kAdvisory) {
    open(seen, severity, now - 2 * kStride, true, {}, alerts);
  } else if (is_warning && now - alert.confirmed > tuning::kProcessLapse) {
    describe(seen, Severity::kAdvisory, alert.raised, change);
    alerts.set_severity(alert, Severity::kAdvisory);
  } else if (severity > alert.severity) {
    describe(seen, alert.severity, alert.raised, change);
    alerts.set_severity(alert, severity);
  } else if (now >= alert.next_review && change.calm == 0) {
    alert.next_review =
        now + std::clamp<SampleNumber>(now - alert.raised, tuning::kFirstReview, tuning::kLongestReview);
    const SensorSet before = alert.sensors();
    const bool was_regime = change.is_regime;
    describe(seen, alert.severity, alert.raised, change);
    if (change.is_regime != was_regime ||
        (!change.effects.empty() && !contains(before, change.effects.front().sensor)))
      alerts.update(alert);
  }
}

// Looks for a sensor that failed as a process upset ended. It would keep the process alert open, and be
// hidden by it.
void look_for_remaining_fault(const Observations& seen, Alert& warning, AlertSet& alerts) {
  if (seen.now() % tuning::kRemainingFaultInterval != 0 ||
      seen.now() - warning.raised < 2 * tuning::kRemainingFaultInterval)
    return;
  const std::vector<SensorFault> faults =
      explain_score(seen, seen.now() - tuning::kRemainingFaultInterval, tuning::kRemainingFaultInterval);
  if (faults.size() != 1 || !is_offset(faults.front().fault)) return;
  const SensorFault& fault = faults.front();
  OffsetChart& level = *seen.charts.find(Chart::kLevel);
  level.solve(seen.average(seen.history.end - tuning::kRemainingFaultInterval, seen.history.end),
              level.model().centre, with(seen.faulty, fault.sensor));
  if (std::abs(level.score(fault.sensor)) < 1) return;
  const double size = level.offset(fault.sensor) * seen.prepared().unit(fault.sensor);
  if (fault.is_sharp) {
    recover(warning, seen.now(), alerts);
    raise_sensor_alert(seen,
                       {.sensor = fault.sensor,
                        .lookalikes = fault.lookalikes,
                        .onset = fault.onset,
                        .size = size,
                        .is_sharp = true,
                        .is_scored = true},
                       Severity::kWarning, alerts);
  } else if (warning.sensors() != SensorSet{fault.sensor}) {
    // Without a step of its own, the offset may be a lasting effect of the upset.
    warning.as<AssetChange>()->effects = {{fault.sensor, size}};
    alerts.update(warning);
  }
}

// Whether a sensor that is not `involved` has also just gone wrong, without a proven step of its own.
// Instruments fail one at a time, so that points to the process.
bool has_coincident_fault(const Observations& seen, const SensorSet& involved, const AlertSet& alerts) {
  return std::ranges::any_of(alerts.all(), [&](const Alert& alert) {
    const auto* other = alert.as<SensorFault>();
    return other != nullptr && !other->is_proven && !contains(involved, other->sensor) &&
           seen.now() - alert.raised < tuning::kCoincidence;
  });
}

// Outside the trained range the relations themselves may be off, so only a step is surely a sensor's.
bool may_be_extrapolation(const Observations& seen, const SensorFault& fault) {
  if (fault.is_sharp || fault.fault == Fault::kStuck) return false;
  const SensorSet outside = seen.outside_range();
  return !outside.empty() &&
         (outside != SensorSet{fault.sensor} || !seen.prepared().is_corroborated(fault.sensor));
}

// During a process fault, training no longer says what a sensor should read. But a sensor that moves alone,
// well after the process last moved, is still at fault.
bool is_own_fault(const OffsetChart* chart, const Diagnosis& diagnosis, const Alert& asset) {
  const AssetChange& change = *asset.as<AssetChange>();
  const SensorFault& fault = diagnosis.faults.front();
  if (diagnosis.verdict != Diagnosis::Verdict::kSensors || !without(diagnosis.moving, fault.sensor).empty())
    return false;
  if (chart != nullptr && !is_difference(chart->kind())) return false;
  const bool is_involved = contains(change.involved, fault.sensor);
  if (fault.is_proven) return fault.is_plain && fault.onset > (is_involved ? change.moved : asset.raised);
  return !is_involved && chart != nullptr && chart->filter().begin() > change.moved;
}

}  // namespace

std::vector<SensorFault> ProcessAlerts::review(const Observations& seen, float score,
                                               const RelationsScore& misfit, bool is_jump_waiting,
                                               AlertSet& alerts) {
  const SampleNumber now = seen.now();
  if (Alert* alert = alerts.find<AssetChange>(); alert != nullptr && alert->is_active()) {
    reset();
    follow(seen, score, misfit, *alert, alerts);
    if (score > 1 && misfit.score < tuning::kProcessRelease && process_warning(alerts) != nullptr)
      look_for_remaining_fault(seen, *alert, alerts);
    return {};
  }
  if (is_idle()) state_.since = now;
  const double push =
      score > 1 ? std::min(score - 1 + tuning::kLeastExcess, tuning::kMostExcess) : -tuning::kExcessRelief;
  state_.excess = std::clamp(state_.excess + push, 0.0, tuning::kExcessToRaise);
  if (state_.excess < tuning::kExcessToRaise) {
    if (is_driver_outside(seen)) open(seen, Severity::kAdvisory, now - kStride + 1, false, {}, alerts);
    return {};
  }

  std::vector<SensorFault> faults = explain_score(seen, state_.since);
  if (!faults.empty() && may_be_extrapolation(seen, faults.front())) faults.clear();
  // Wait for the jump chart, which is about to decide whether this is a step, and so a warning.
  if (!faults.empty() && is_jump_waiting) return {};
  if (faults.empty())
    open(seen, severity_of(seen, misfit, alerts), state_.since, misfit.rise > tuning::kAbruptRise, {},
         alerts);
  reset();
  return faults;
}

void replace_if_explained(std::size_t sensor, const Rescoring& without_it, SampleNumber end,
                          AlertSet& alerts) {
  Alert* asset = alerts.find<AssetChange>();
  Alert* fresh = alerts.find<DataFault>(sensor);
  if (fresh == nullptr || !fresh->is_active()) fresh = alerts.find<SensorFault>(sensor);
  if (asset == nullptr || !asset->is_active() || fresh == nullptr || !fresh->change) return;
  // An alert's id must not pass to a sensor that it never named.
  if (!contains(asset->sensors(), sensor)) return;
  if (without(asset->as<AssetChange>()->involved, sensor).empty() &&
      without_it.is_quiet_since(std::max(asset->raised, end - History::kDepth / 4)))
    alerts.supersede(*asset, *fresh);
}

bool attribute_to_process(const Observations& seen, const OffsetChart* chart, const Diagnosis& diagnosis,
                          const RelationsScore& misfit, AlertSet& alerts) {
  Alert* asset = alerts.find<AssetChange>();
  AssetChange* change = asset != nullptr && asset->is_active() ? asset->as<AssetChange>() : nullptr;
  const bool is_disturbed =
      change != nullptr && (asset->severity > Severity::kAdvisory || misfit.rise > tuning::kProcessRise);
  const bool is_quick = chart == nullptr || chart->kind() == Chart::kShift;
  if (diagnosis.faults.empty()) {
    const bool moves = diagnosis.moving.size() > 1 ||
                       (change != nullptr && contains(change->involved, diagnosis.moving.front()));
    if (is_disturbed && is_quick && moves) change->moved = seen.now();
    return false;
  }
  const SensorFault& first = diagnosis.faults.front();
  const bool are_sensors = diagnosis.verdict == Diagnosis::Verdict::kSensors;
  if (are_sensors && first.fault == Fault::kStuck) return false;  // no process freezes a reading

  // Outside the trained range the relations bend, so only a change that outlasts the plant's own swings
  // counts.
  const bool is_outside =
      change != nullptr && change->is_regime &&
      (is_extrapolating(seen, alerts) || !without(seen.outside_range(), first.sensor).empty());
  if (is_outside && chart != nullptr &&
      (chart->kind() == Chart::kShift ? !first.is_sharp : chart->kind() >= Chart::kLevel))
    return true;

  SensorSet involved;
  for (const SensorFault& fault : diagnosis.faults) involved.push_back(fault.sensor);
  if (is_disturbed) {
    // The first samples of a sensor's step may have been misdiagnosed as a process change.
    const SensorSet aside = united(seen.unscored, involved);
    const bool was_this = are_sensors && first.is_sharp && seen.now() - asset->raised < tuning::kSteady &&
                          Rescoring(seen.prepared(), seen.history, aside).is_quiet_since(first.onset);
    if (was_this || is_own_fault(chart, diagnosis, *asset)) return false;
    if (is_quick) change->moved = seen.now();
    change->involved = united(std::move(change->involved), involved);
    asset->confirmed = seen.now();
    if (asset->severity > Severity::kAdvisory) return true;
  } else if (are_sensors) {
    // A sensor that the process moved earlier may keep that offset.
    const bool is_left_behind =
        !(first.is_proven && first.is_plain) && change != nullptr && contains(change->involved, first.sensor);
    if (!is_left_behind && (first.is_proven || (chart != nullptr && is_slow(seen, *chart, first)) ||
                            !has_coincident_fault(seen, united(involved, first.lookalikes), alerts)))
      return false;
  }
  if (!is_extrapolating(seen, alerts)) open(seen, Severity::kWarning, first.onset, true, involved, alerts);
  return true;
}

}  // namespace eigenwatch
