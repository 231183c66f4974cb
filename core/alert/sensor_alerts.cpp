#include "core/alert/sensor_alerts.h"

#include <algorithm>
#include <cmath>

#include "core/diagnose/diagnosis.h"
#include "core/diagnose/span_error.h"
#include "core/diagnose/tracking.h"
#include "core/tuning.h"

namespace eigenwatch {
namespace {

// Returns whether the fault is now diagnosed as a span error.
bool look_for_span_error(const Observations& seen, Alert& alert, SensorFault& fault, AlertSet& alerts) {
  if (!is_offset(fault.fault)) return false;
  const bool is_changed = !fault.span;
  const std::optional<SpanError> span = fit_span_error(seen, fault.sensor, fault.onset);
  if (!span) return !is_changed;
  fault.span = span;
  if (is_changed) {
    fault.fault = Fault::kBias;
    fault.earlier_offset = 0;
    fault.calm = 0;
    alerts.update(alert);
  }
  return true;
}

// Reviews come at doubling intervals, while the onset is in the history.
void review_if_due(const Observations& seen, Alert& alert, SensorFault& fault, AlertSet& alerts) {
  if (seen.now() < alert.next_review || fault.calm > 0) return;
  alert.next_review = seen.now() + std::clamp<SampleNumber>(seen.now() - alert.raised, tuning::kFirstReview,
                                                            History::kDepth / 4);
  if (look_for_span_error(seen, alert, fault, alerts)) return;
  if (fault.onset < seen.history.begin() + tuning::kFirstReview) return;
  SensorFault reviewed = review(seen, fault);
  if (reviewed.fault == Fault::kStuck) return;  // the data checks will report it
  if (reviewed.sensor != fault.sensor && alerts.find<SensorFault>(reviewed.sensor) != nullptr) return;
  const bool is_changed = reviewed.sensor != fault.sensor || reviewed.fault != fault.fault ||
                          reviewed.lookalikes.empty() != fault.lookalikes.empty();
  fault = std::move(reviewed);
  if (!is_changed) return;
  if (alert.linger == 0 && seen.now() - alert.raised < History::kDepth)
    alert.onset = seen.history.time(fault.onset, alerts.period());
  alerts.update(alert);
}

// An offset from training overrules a known one of the opposite sign, whose baseline must itself have been
// off.
bool contradicts(const SensorFault& fault, const SensorFault& known) {
  return is_offset(fault.fault) && is_offset(known.fault) && fault.baseline.average.empty() &&
         fault.size * known.size < 0;
}

}  // namespace

void raise_sensor_alert(const Observations& seen, SensorFault fault, Severity severity, AlertSet& alerts) {
  Alert* existing = alerts.find<SensorFault>(fault.sensor);
  if (existing != nullptr && existing->is_active() && existing->as<SensorFault>()->span && !fault.is_proven) {
    if (severity > Severity::kAdvisory) existing->confirmed = seen.now();
    return alerts.set_severity(*existing, std::max(severity, existing->severity));
  }
  // Its readings before the onset may have been stuck or missing.
  if (is_offset(fault.fault) && !fault.baseline.average.empty() &&
      std::isnan(fault.baseline.average[fault.sensor])) {
    fault.baseline = {};
    fault.size = offset_since(seen, std::max(fault.onset, seen.history.begin()), fault);
  }
  if (existing != nullptr && existing->is_active() && !contradicts(fault, *existing->as<SensorFault>())) {
    // An offset that has grown, or come to show in the sample score, still dates from its onset.
    SensorFault& known = *existing->as<SensorFault>();
    const bool is_same = is_offset(known.fault)
                             ? (known.size * fault.size > 0 || std::abs(fault.size) < std::abs(known.size)) &&
                                   !fault.is_sharp && is_offset(fault.fault)
                             : !fault.is_proven;
    // Measured from a later baseline, a large offset can look like a small one or like noise. And a step that
    // has hardly grown is still the same step.
    const bool is_lesser =
        is_offset(known.fault) && existing->was_warning && !fault.is_proven &&
        std::abs(fault.size) <
            (known.is_sharp && is_same ? 1 + tuning::kGoneShare : tuning::kGoneShare) * std::abs(known.size);
    if (is_lesser ||
        (is_same && (severity == Severity::kAdvisory || seen.now() - known.onset < History::kDepth))) {
      if (is_offset(fault.fault) == is_offset(known.fault) && std::abs(fault.size) > std::abs(known.size))
        known.size = fault.size;
      known.is_scored |= fault.is_scored;
      known.calm = 0;
      existing->confirmed = seen.now();
      alerts.set_severity(*existing, std::max(severity, existing->severity));
      alerts.refresh();
      return;
    }
    if (is_same && is_offset(known.fault) && existing->was_warning) {
      // The fault is the same, and only its baseline is new.
      const SampleNumber raised = existing->raised;
      fault.lookalikes = known.lookalikes;
      alerts.raise(std::move(fault), severity, existing->onset, seen.now(), existing);
      existing->raised = raised;
      return;
    }
  }
  // An advisory on a lookalike of this sensor was the first sign of the same fault.
  for (Alert& alert : alerts.all()) {
    const auto* known = alert.as<SensorFault>();
    if (existing != nullptr || known == nullptr || !alert.is_active() || alert.excludes()) continue;
    const bool began_together = std::abs(known->onset - fault.onset) <= tuning::kSameOnset;
    if (contains(known->lookalikes, fault.sensor) ||
        (began_together && contains(fault.lookalikes, known->sensor)))
      existing = &alert;
  }
  const Time onset = seen.history.time(fault.onset, alerts.period());
  alerts.raise(std::move(fault), severity, onset, seen.now(), existing);
}

bool follow_step(const Observations& seen, const SensorFault& step, AlertSet& alerts) {
  const Alert* data = alerts.find<DataFault>(step.sensor);
  if (alerts.is_withdrawn(step.sensor) || (data != nullptr && data->is_active())) return true;
  Alert* alert = alerts.find<SensorFault>(step.sensor);
  if (alert == nullptr || !alert->is_active()) return false;
  SensorFault& fault = *alert->as<SensorFault>();
  if (fault.span) return true;  // its offset steps whenever the plant does
  if (step.onset <= fault.onset + tuning::kSameOnset) return alert->excludes();
  if (is_repair(seen, step, fault)) {
    alerts.recover(*alert, seen.now());
  } else if (is_offset(fault.fault) && fault.is_sharp && alert->was_warning) {
    // The same fault has become worse, or was partly repaired.
    fault.size = offset_since(seen, step.onset, fault);
    fault.onset = step.onset;
    fault.calm = 0;
    alert->confirmed = seen.now();
    alert->severity = Severity::kWarning;
    alerts.update(*alert);
  } else {
    return alert->excludes();
  }
  return true;
}

void follow_sensors(const Observations& seen, OffsetChart& chart, AlertSet& alerts) {
  for (Alert& alert : alerts.all()) {
    auto* fault = alert.as<SensorFault>();
    if (fault == nullptr || !alert.is_active()) continue;
    // While its readings are stuck or missing nothing is known of its offset.
    const Alert* data = alerts.find<DataFault>(fault->sensor);
    if (data != nullptr && data->is_active()) {
      alert.confirmed = seen.now();
      continue;
    }
    const bool is_only_scored = fault->is_scored && !alert.was_warning;
    const FaultStatus status = fault->span      ? follow_span(seen, chart, *fault)
                               : is_only_scored ? follow_score(seen, chart, *fault)
                                                : follow(seen, chart, *fault);
    // A span error looks like a recovery each time that its offset passes through zero.
    if (status == FaultStatus::kRecovered &&
        (fault->span || !look_for_span_error(seen, alert, *fault, alerts))) {
      alerts.recover(alert, seen.now());
      continue;
    }
    if (status == FaultStatus::kConfirmed) alert.confirmed = seen.now();
    if (chart.kind() != Chart::kShift) continue;
    if (!is_offset(fault->fault) && seen.noise.score(fault->sensor) > 1)
      alerts.set_severity(alert, Severity::kWarning);
    // The charts that can confirm the fault complete a window only now and then, so allow for that interval.
    const Chart slowest = fault->fault == Fault::kDrift ? Chart::kDrift : Chart::kLevel;
    const OffsetChart& baseline_chart = chart_for(seen, fault->baseline);
    const SampleNumber interval =
        baseline_chart.kind() == Chart::kLocal
            ? tuning::kLocalCalm
            : std::max(seen.charts.find(slowest)->model().window.block,
                       is_difference(baseline_chart.kind()) ? 0 : baseline_chart.model().window.block);
    // After an outage they cannot confirm it until their windows have filled.
    if (seen.now() - alert.confirmed > tuning::kLapse + interval &&
        seen.charts.find(Chart::kLevel)->filter().is_full())
      alerts.set_severity(alert, Severity::kAdvisory);
    if (process_warning(alerts) == nullptr) review_if_due(seen, alert, *fault, alerts);
  }
}

}  // namespace eigenwatch
