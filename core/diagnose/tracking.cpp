#include "core/diagnose/tracking.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/tuning.h"

namespace eigenwatch {
namespace {

bool is_from_training(const Observations& seen, const Baseline& baseline) {
  return baseline.average.empty() || baseline.mode != seen.prepared().index;
}

// In standard deviations.
struct Measurement {
  double offset;
  double limit;  // the offset that would raise an alert by itself
};

// Solves the baseline's chart for the recent samples of `window`.
OffsetChart& solve_since(const Observations& seen, const Baseline& baseline, const OffsetChart& window,
                         const SensorSet& excluded) {
  OffsetChart& baseline_chart = chart_for(seen, baseline);
  baseline_chart.solve(window.recent(), reference_of(seen, baseline), excluded);
  return baseline_chart;
}

Measurement measure(const Observations& seen, const Baseline& baseline, const OffsetChart& baseline_chart,
                    const OffsetChart& window, std::size_t sensor) {
  double limit = baseline_chart.limit(sensor);
  if (is_difference(baseline_chart.kind())) {
    const auto elapsed = static_cast<double>(seen.now() - baseline.sample);
    limit *= std::sqrt(std::min(elapsed / baseline_chart.model().window.lag(), tuning::kMostLags));
    // However long it has been, a change is the difference of two offsets from training.
    limit = std::min(limit, std::numbers::sqrt2 * seen.charts.find(Chart::kLevel)->limit(sensor));
  }
  return {baseline_chart.offset(sensor),
          std::max<double>(limit, window.limit(sensor)) * baseline_chart.scale(sensor)};
}

Measurement measure(const Observations& seen, const SensorFault& fault, const OffsetChart& window) {
  return measure(seen, fault.baseline, solve_since(seen, fault.baseline, window, seen.faulty), window,
                 fault.sensor);
}

// Whether the newest samples are further from training than ageing or noise could take them.
bool is_plainly_off(const Observations& seen, std::size_t sensor) {
  const OffsetChart& window = *seen.charts.find(Chart::kInstant);
  if (!window.filter().has_recent()) return false;
  const OffsetChart& level = solve_since(seen, {}, window, with(seen.faulty, sensor));
  const Measurement now = measure(seen, {}, level, *seen.charts.find(Chart::kShift), sensor);
  return std::abs(now.offset) > now.limit;
}

// Whether the sensor has stepped back. For one with few related sensors, that is the only sign of recovery.
bool has_stepped_back(const Observations& seen, OffsetChart& chart, const SensorFault& fault, double size) {
  if (chart.peak() < tuning::kRepairScore || chart.filter().begin() < fault.onset) return false;
  const SensorSet excluded = seen.excluded_from(chart);
  chart.solve(chart.window(), excluded);
  const float step = chart.offset(fault.sensor);
  if (step / size > -0.5 || std::abs(chart.score(fault.sensor)) < tuning::kRepairScore) return false;
  if (!seen.still_shows(chart, chart.reference(), excluded, fault.sensor, step)) return false;
  const Measurement left = measure(seen, fault, chart);
  return std::abs(left.offset) < left.limit;
}

FaultStatus follow_noise(const Observations& seen, const OffsetChart& chart, SensorFault& fault) {
  if (chart.kind() != Chart::kShift) return FaultStatus::kUnclear;
  const float score = seen.noise.score(fault.sensor);
  fault.noise = std::max(fault.noise, score);
  const bool is_gone = score < tuning::kGoneShare * std::min(fault.noise, 1.0F);
  fault.calm = is_gone ? fault.calm + chart.model().window.block : 0;
  if (fault.calm >= tuning::kCalm) return FaultStatus::kRecovered;
  return score > tuning::kReleaseScore ? FaultStatus::kConfirmed : FaultStatus::kUnclear;
}

// Returns whether the fault has been gone for long enough.
bool count_calm(const Observations& seen, const Measurement& now, int samples, SensorFault& fault) {
  const double size = std::abs(fault.size) / seen.prepared().unit(fault.sensor);
  const double left = std::copysign(1.0, fault.size) * now.offset / size;
  if (left < tuning::kGoneShare && std::abs(now.offset) < now.limit) {
    fault.calm += samples;
  } else if (left > 1 - tuning::kGoneShare || std::abs(now.offset) >= now.limit) {
    fault.calm = 0;
  }
  return fault.calm >= tuning::kCalm;
}

FaultStatus follow_offset(const Observations& seen, OffsetChart& chart, SensorFault& fault) {
  const double unit = seen.prepared().unit(fault.sensor);
  const Chart kind = chart.kind();
  if (kind == Chart::kShift && has_stepped_back(seen, chart, fault, fault.size / unit))
    return FaultStatus::kRecovered;

  Measurement now{};
  bool judges_recovery = false;
  const bool is_local = fault.baseline.chart == Chart::kLocal;
  if (kind >= Chart::kLevel) {
    // Only a fault that these charts found is measured from training. They confirm any other fault by the
    // same test with which they would raise it.
    chart.solve(chart.window(), seen.excluded_from(chart));
    const float score = std::copysign(1.0F, static_cast<float>(fault.size)) * chart.score(fault.sensor);
    if (kind == Chart::kLocal) {
      // With curved relations an offset shows more in some regions than in others, and must go from all.
      if (score > tuning::kReleaseScore) fault.baseline = {.chart = kind};
      if (fault.baseline.chart != kind) return FaultStatus::kUnclear;
      fault.calm = score > tuning::kReleaseScore ? 0 : fault.calm + chart.model().window.block;
      return fault.calm == 0                   ? FaultStatus::kConfirmed
             : fault.calm > tuning::kLocalCalm ? FaultStatus::kRecovered
                                               : FaultStatus::kUnclear;
    }
    // The fault's baseline may itself have been off. A sensor that agrees with training again has recovered.
    const double size = std::abs(fault.size) / unit;
    if (kind == Chart::kLevel && chart.filter().begin() > fault.onset && !is_local &&
        size > chart.limit(fault.sensor) * chart.scale(fault.sensor) &&
        std::abs(chart.offset(fault.sensor)) < tuning::kGoneShare * chart.limit(fault.sensor))
      return FaultStatus::kRecovered;
    // A step that has kept its full size needs no allowance for an unusual plant.
    const double left = chart.offset(fault.sensor) * unit / fault.size;
    if (fault.is_sharp && fault.calm == 0 && std::abs(left - 1) < tuning::kGoneShare &&
        std::abs(chart.unscaled_score(fault.sensor)) > tuning::kStepRelease)
      return FaultStatus::kConfirmed;
    if (kind != fault.baseline.chart || !fault.baseline.average.empty())
      return score > tuning::kLevelRelease && fault.calm == 0 ? FaultStatus::kConfirmed
                                                              : FaultStatus::kUnclear;
    now = {chart.offset(fault.sensor), chart.limit(fault.sensor) * chart.scale(fault.sensor)};
  } else if ((kind == Chart::kShift || kind == Chart::kRamp) && !is_local) {
    if (chart.filter().recent_begin() < fault.onset) return FaultStatus::kConfirmed;
    const bool is_plain =
        std::abs(fault.size) / unit > seen.charts.find(Chart::kShift)->limit(fault.sensor) / 2;
    if (kind == Chart::kShift && !is_plain) return FaultStatus::kUnclear;
    judges_recovery = is_plain == (kind == Chart::kShift);
    now = measure(seen, fault, chart);
  } else if (kind == Chart::kDrift) {
    chart.solve(chart.window(), seen.excluded_from(chart));
    const bool goes_on = std::copysign(1.0, fault.size) * chart.score(fault.sensor) > tuning::kLevelRelease;
    return goes_on && fault.calm == 0 && fault.fault == Fault::kDrift ? FaultStatus::kConfirmed
                                                                      : FaultStatus::kUnclear;
  } else {
    return FaultStatus::kUnclear;
  }
  if (std::isnan(now.offset)) return FaultStatus::kUnclear;
  if (fault.size == 0) fault.size = now.offset * unit;
  if (judges_recovery && count_calm(seen, now, chart.model().window.block, fault))
    return FaultStatus::kRecovered;
  const double score = now.offset / now.limit;
  if (fault.calm > 0 ||
      (std::copysign(1.0, fault.size) * score < tuning::kReleaseScore && std::abs(score) < 1))
    return FaultStatus::kUnclear;
  if (judges_recovery)
    fault.size +=
        (now.offset * unit - fault.size) / (std::abs(now.offset * unit) > std::abs(fault.size) ? 2 : 16);
  const bool is_too_old =
      !is_from_training(seen, fault.baseline) && seen.now() - fault.onset > tuning::kFollowTime;
  return is_too_old ? FaultStatus::kUnclear : FaultStatus::kConfirmed;
}

}  // namespace

OffsetChart& chart_for(const Observations& seen, const Baseline& baseline) {
  if (is_from_training(seen, baseline)) {
    OffsetChart* own = seen.charts.find(baseline.chart);
    return own != nullptr ? *own : *seen.charts.find(Chart::kLevel);
  }
  for (const Chart kind : {Chart::kShift, Chart::kRamp}) {
    OffsetChart& chart = *seen.charts.find(kind);
    if (seen.now() - baseline.sample <= 2 * chart.model().window.lag()) return chart;
  }
  return *seen.charts.find(Chart::kDrift);
}

const Floats& reference_of(const Observations& seen, const Baseline& baseline) {
  return is_from_training(seen, baseline) ? chart_for(seen, baseline).model().centre : baseline.average;
}

FaultStatus follow(const Observations& seen, OffsetChart& chart, SensorFault& fault) {
  if (seen.data.record(fault.sensor).missing > 0 || seen.data.record(fault.sensor).impossible)
    return FaultStatus::kUnclear;
  const FaultStatus status =
      is_offset(fault.fault) ? follow_offset(seen, chart, fault) : follow_noise(seen, chart, fault);
  // A fault that changes its size or its form passes through what looks like a recovery.
  if (status != FaultStatus::kRecovered || !is_plainly_off(seen, fault.sensor)) return status;
  fault.calm = 0;
  return FaultStatus::kConfirmed;
}

FaultStatus follow_score(const Observations& seen, const OffsetChart& chart, SensorFault& fault) {
  if (chart.kind() != Chart::kShift || is_missing(seen.data.clean()[fault.sensor]))
    return FaultStatus::kUnclear;
  const bool is_calm = seen.scorer.evidence().against(fault.sensor) < tuning::kCalmScore;
  fault.calm = is_calm ? fault.calm + chart.model().window.block : 0;
  return fault.calm >= tuning::kCalm ? FaultStatus::kRecovered : FaultStatus::kUnclear;
}

FaultStatus follow_span(const Observations& seen, const OffsetChart& chart, SensorFault& fault) {
  const double estimate = seen.scorer.estimate(fault.sensor);
  const double offset = seen.data.clean()[fault.sensor] - estimate;
  if (chart.kind() != Chart::kShift || !fault.span || std::isnan(offset)) return FaultStatus::kUnclear;
  const double expected = fault.span->offset_at(estimate);
  const double shows = tuning::kSpanShows * seen.scorer.spread(fault.sensor);
  const bool is_otherwise_off =
      std::abs(offset) > shows && std::abs(offset - expected) > shows * std::max(1.0, 1 + fault.span->slope);
  if (std::abs(expected) > shows) {
    const bool is_gone = std::abs(offset) < tuning::kGoneShare * std::abs(expected);
    fault.calm = is_gone ? fault.calm + chart.model().window.block : 0;
    if (!is_gone) fault.size = expected;
  }
  if (fault.calm >= tuning::kCalm) return FaultStatus::kRecovered;
  if (is_otherwise_off) fault.span.reset();
  return is_plainly_off(seen, fault.sensor) ? FaultStatus::kConfirmed : FaultStatus::kUnclear;
}

double offset_since(const Observations& seen, SampleNumber first, const SensorFault& fault) {
  OffsetChart& baseline_chart = chart_for(seen, fault.baseline);
  baseline_chart.solve(seen.average(first, seen.history.end), reference_of(seen, fault.baseline),
                       with(seen.faulty, fault.sensor));
  return baseline_chart.offset(fault.sensor) * seen.prepared().unit(fault.sensor);
}

bool is_repair(const Observations& seen, const SensorFault& step, const SensorFault& fault) {
  if (!is_offset(fault.fault) || !(step.size / fault.size < -0.5) || is_plainly_off(seen, fault.sensor))
    return false;
  const double left = offset_since(seen, step.onset, fault) / seen.prepared().unit(fault.sensor);
  return std::abs(left) < measure(seen, fault.baseline, chart_for(seen, fault.baseline),
                                  *seen.charts.find(Chart::kShift), fault.sensor)
                              .limit;
}

bool stand_out(const Observations& seen, const Baseline& baseline, const std::vector<Effect>& effects) {
  const OffsetChart& window = *seen.charts.find(Chart::kShift);
  if (!window.filter().has_recent()) return true;
  SensorSet excluded = seen.faulty;
  for (const Effect& effect : effects) excluded = with(std::move(excluded), effect.sensor);
  const auto stands_out_from = [&](const Baseline& from, double score) {
    const OffsetChart& baseline_chart = solve_since(seen, from, window, excluded);
    return std::ranges::any_of(effects, [&](const Effect& effect) {
      const Measurement now = measure(seen, from, baseline_chart, window, effect.sensor);
      return !contains(seen.faulty, effect.sensor) && std::abs(now.offset) > score * now.limit;
    });
  };
  // The baseline may itself have been off.
  return stands_out_from(baseline, tuning::kProcessRelease) && stands_out_from({}, tuning::kReturnScore);
}

std::vector<Calibration> calibrations(const Observations& seen) {
  const PreparedMode& prepared = seen.prepared();
  std::vector<Calibration> result(prepared.size());
  OffsetChart* level = seen.charts.find(Chart::kLevel);
  if (level == nullptr || !level->filter().is_ready()) return result;
  const auto for_known = [&](OffsetChart& chart, const auto& take) {
    const SensorSet excluded = seen.excluded_from(chart);
    chart.solve(chart.recent(), chart.reference(), excluded);
    for (std::size_t i = 0; i < result.size(); ++i) {
      // A sensor that has just recovered still has its fault in the window.
      const bool is_stale = contains(excluded, i) && !contains(seen.faulty, i);
      if (prepared.model.sensors[i].related() && seen.data.record(i).missing == 0 && !is_stale)
        take(result[i], i);
    }
  };
  for_known(*level, [&](Calibration& one, std::size_t i) {
    one.offset = level->offset(i) * prepared.unit(i);
    one.uncertainty = 2 * level->limit(i) * level->scale(i) / level->model().limit * prepared.unit(i);
  });
  for (const Chart kind : {Chart::kRamp, Chart::kDrift}) {
    OffsetChart& chart = *seen.charts.find(kind);
    if (!chart.filter().is_full()) continue;
    for_known(chart, [&](Calibration& one, std::size_t i) {
      // The ramp chart's short windows give a rate only where it stands out.
      if (kind == Chart::kRamp && std::abs(chart.score(i)) < tuning::kReleaseScore) return;
      one.rate = chart.offset(i) * prepared.unit(i) / chart.model().window.lag();
    });
  }
  return result;
}

}  // namespace eigenwatch
