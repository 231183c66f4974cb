#include "core/diagnose/diagnosis.h"

#include <algorithm>
#include <cmath>

#include "core/diagnose/fault_description.h"
#include "core/diagnose/isolation.h"
#include "core/diagnose/rescoring.h"
#include "core/diagnose/sensor_pairs.h"
#include "core/diagnose/tracking.h"
#include "core/tuning.h"

namespace eigenwatch {
namespace {

// Among lookalikes, prefers one that has stopped changing. That is unlikely in itself, and no residual shows
// it.
std::size_t prefer_stuck(const Observations& seen, std::size_t sensor, const SensorSet& lookalikes) {
  const auto stuck = std::ranges::find_if(
      lookalikes, [&](std::size_t other) { return still_since(seen, other).has_value(); });
  return stuck == lookalikes.end() || still_since(seen, sensor) ? sensor : *stuck;
}

SensorFault describe(const Observations& seen, OffsetChart& chart, const Deviation& deviation,
                     const SensorSet& aside) {
  const SensorSet lookalikes = lookalikes_of(deviation.sensor, chart, chart.window(), aside);
  const std::size_t sensor = prefer_stuck(seen, deviation.sensor, lookalikes);
  const SampleNumber depth =
      std::clamp<SampleNumber>(4 * chart.model().window.span(), tuning::kLeastLookBack, History::kDepth);
  // Noise can pass for an offset only in the shortest windows.
  const bool may_be_noise = chart.kind() <= Chart::kShift || chart.kind() == Chart::kInstant;
  SensorFault fault = describe(seen, sensor, aside, depth, may_be_noise ? 0 : deviation.offset);
  if (sensor != deviation.sensor || fault.fault == Fault::kStuck) return fault;
  fault.lookalikes = lookalikes;
  if (!is_offset(fault.fault)) return fault;
  const double offset = deviation.offset * seen.prepared().unit(sensor);
  // The fitted shape measures the whole of a step, while a window may contain only part of it.
  if (!(fault.size / offset > 1)) fault.size = offset;
  if (is_difference(chart.kind())) {
    fault.baseline = {chart.reference(), seen.prepared().index, seen.now() - chart.model().window.lag()};
  } else if (fault.is_sharp) {
    fault.baseline = baseline_before(seen, fault.onset);
  } else {
    fault.baseline.chart = std::max(chart.kind(), Chart::kLevel);
    fault.earlier_offset = 0;
  }
  if (chart.kind() >= Chart::kDrift && fault.fault == Fault::kDrift && fault.onset == seen.history.begin())
    fault.onset = std::min(
        fault.onset, is_difference(chart.kind()) ? fault.baseline.sample : chart.filter().recent_begin());
  return fault;
}

// The fault behind a deviation, unless the evidence falls short of one.
std::optional<SensorFault> confirm(const Observations& seen, OffsetChart& chart, const Deviation& deviation,
                                   const SensorSet& aside) {
  // If a season has moved all the sensors, setting some aside exaggerates this one's offset. So a sensor that
  // is not far out with them included must have made a step, which only the fast charts can find.
  chart.solve(chart.window(), with(seen.excluded_from(chart), deviation.sensor));
  const bool is_brief = chart.kind() == Chart::kInstant;
  const bool needs_step = is_brief || std::abs(chart.score(deviation.sensor)) <= tuning::kAloneScore;
  if (needs_step && !is_brief && chart.kind() != Chart::kShift) return std::nullopt;
  SensorFault fault = describe(seen, chart, deviation, aside);
  // Noise has its own chart.
  if (fault.fault == Fault::kStuck || (is_offset(fault.fault) && (fault.is_sharp || !needs_step)))
    return fault;
  return std::nullopt;
}

// Whether the change took the sensor from well away from the trained relations to near them.
bool is_return(const Observations& seen, const Floats& before, const Floats& now, std::size_t sensor,
               const SensorSet& aside) {
  OffsetChart& level = *seen.charts.find(Chart::kLevel);
  level.solve(now, level.model().centre, aside);
  const float after = level.offset(sensor);
  level.solve(before, level.model().centre, aside);
  const float earlier = level.offset(sensor);
  if (std::abs(level.score(sensor)) > tuning::kReturnScore && std::abs(after) < std::abs(earlier) / 2)
    return true;
  // It is also a return if it has undone a drift that the history shows.
  const SampleNumber oldest = seen.history.begin();
  if (seen.history.end - oldest < History::kDepth / 2 || std::abs(after) > std::abs(earlier)) return false;
  level.solve(seen.average(oldest, oldest + tuning::kBaseline), level.model().centre, aside);
  return std::abs(after - level.offset(sensor)) < tuning::kGoneShare * std::abs(after - earlier);
}

}  // namespace

bool is_slow(const Observations& seen, const OffsetChart& chart, const SensorFault& fault) {
  const bool was_seen_arriving = seen.now() - fault.onset < tuning::kSudden &&
                                 fault.onset >= seen.history.opening + tuning::kLeastBaseline;
  return chart.kind() == Chart::kDrift || (chart.kind() >= Chart::kLevel && !was_seen_arriving);
}

Diagnosis diagnose(const Observations& seen, OffsetChart& chart) {
  using Verdict = Diagnosis::Verdict;
  // Among many sensors one is always a little way out by chance.
  const bool has_many = seen.prepared().views.related > tuning::kManySensors;
  if (chart.peak() < (has_many ? tuning::kAloneScore : tuning::kSetAsideScore)) return {};
  const SensorSet excluded = seen.excluded_from(chart);
  // A window of a few samples can prove only a clear step in one sensor.
  const bool is_brief = chart.kind() == Chart::kInstant;
  const Isolation isolation =
      isolate(chart, chart.window(), excluded,
              is_brief ? 1 : most_aside(seen.prepared().views, excluded, tuning::kMostSetAside),
              tuning::kSetAsideScore);
  if (isolation.deviations.empty() || (is_brief && !isolation.is_rest_normal)) return {};

  Diagnosis result;
  for (const Deviation& deviation : isolation.deviations) {
    if (std::abs(chart.unscaled_score(deviation.sensor)) > 1) result.moving.push_back(deviation.sensor);
  }
  // When several sensors move at once, the cause is more often a season or the load than a fault.
  const bool is_far = std::abs(isolation.deviations.front().score) >= tuning::kTogetherScore;
  const bool may_be_fault = is_far || result.moving.size() < 2 || chart.kind() >= Chart::kDrift;
  std::optional<std::size_t> returned;
  for (const Deviation& deviation : isolation.deviations) {
    const std::size_t sensor = deviation.sensor;
    if (std::abs(deviation.score) < 1 || !seen.prepared().can_be_suspect(sensor)) continue;
    if (!seen.still_shows(chart, chart.reference(), isolation.set_aside, sensor, deviation.offset)) continue;
    if (is_difference(chart.kind()) &&
        is_return(seen, chart.reference(), chart.recent(), sensor, isolation.set_aside)) {
      returned = sensor;
    } else if (const auto fault =
                   may_be_fault ? confirm(seen, chart, deviation, isolation.set_aside) : std::nullopt) {
      result.faults.push_back(*fault);
    }
  }
  if (result.faults.empty())
    return returned ? Diagnosis{Verdict::kReturned, {{.sensor = *returned}}} : result;

  std::vector<SensorFault> weighed = weigh_pairs(seen, result.faults.front());
  if (weighed.size() > 1) return {Verdict::kSensors, weighed, {weighed[0].sensor, weighed[1].sensor}};
  result.faults.front() = std::move(weighed.front());

  // Over long windows several instruments may well have drifted, each on its own.
  const auto is_instrument = [&](const SensorFault& fault) {
    if (fault.fault == Fault::kStuck || is_slow(seen, chart, fault)) return true;
    if (result.moving.size() > result.faults.size()) return false;
    if (result.faults.size() > 1) return fault.is_sharp && isolation.is_rest_normal;
    return fault.is_sharp || (isolation.is_rest_normal && (fault.is_plain || chart.kind() >= Chart::kRamp));
  };
  const bool are_instruments = std::ranges::all_of(result.faults, is_instrument);
  const bool is_one =
      are_instruments && (result.faults.size() == 1 || is_slow(seen, chart, result.faults.front()));
  if (!is_one && !is_far) return {.moving = result.moving};
  result.verdict = are_instruments ? Verdict::kSensors : Verdict::kProcess;
  return result;
}

Diagnosis diagnose_jump(const Observations& seen, const JumpChart::Jump& jump) {
  const SampleNumber oldest = std::max(jump.sample - tuning::kSteady, seen.history.begin());
  const SampleNumber first = std::max(jump.sample - tuning::kJumpProof, oldest);
  if (jump.sample - first < tuning::kLargeJumpProof) return {};
  const PreparedMode& prepared = seen.prepared();
  const SensorSet aside = with(seen.unscored, jump.sensor);
  Reconstruction solver(prepared.views.precision[kChange]);
  Eigen::ArrayXf offsets(seen.history.end - oldest);
  Floats sample(prepared.views.width());
  for (Index t = 0; t < offsets.size(); ++t) {
    prepared.views.standardize(seen.history.sample(oldest + t), sample.data());
    solver.solve(sample.data(), aside);
    offsets[t] = sample[jump.sensor] - solver.estimate(jump.sensor);
  }
  const Index after = seen.history.end - jump.sample;
  offsets -= offsets.segment(first - oldest, jump.sample - first).mean();
  const float step = offsets.tail(after).mean();
  offsets.tail(after) -= step;
  const auto is_level = offsets.abs() < std::abs(step) * static_cast<float>(tuning::kStepTolerance);
  if (!is_level.tail(seen.history.end - first).all()) return {};

  SensorFault fault{.sensor = jump.sensor,
                    .onset = jump.sample,
                    .size = step * prepared.unit(jump.sensor),
                    .is_sharp = true,
                    .is_proven = true,
                    .is_plain = is_level.all(),
                    .baseline = baseline_before(seen, jump.sample)};
  const Floats earlier = seen.average(first, jump.sample);
  Floats moved = seen.average(jump.sample, seen.history.end);
  if (is_return(seen, earlier, moved, jump.sensor, aside)) return {Diagnosis::Verdict::kReturned, {fault}};
  if (const std::optional<SampleNumber> still = still_since(seen, jump.sensor); still == jump.sample)
    return {Diagnosis::Verdict::kSensors, {{.sensor = jump.sensor, .fault = Fault::kStuck, .onset = *still}}};
  Reconstruction level(prepared.views.precision[kLevel]);
  level.solve(earlier.data(), aside);
  fault.earlier_offset = (earlier[jump.sensor] - level.estimate(jump.sensor)) * prepared.unit(jump.sensor);
  std::ranges::transform(moved, earlier, moved.begin(), std::minus());
  fault.lookalikes = lookalikes_of(jump.sensor, prepared.views.precision[kChange], moved, aside, 1);
  return {Diagnosis::Verdict::kSensors, weigh_pairs(seen, fault)};
}

Diagnosis diagnose_noise(const Observations& seen) {
  const std::optional<std::size_t> sensor = seen.noise.worst(seen.faulty);
  if (!sensor) return {};
  Diagnosis result{.moving = {*sensor}};
  const SensorFault fault = describe(seen, result.moving.front(), seen.faulty, tuning::kLeastLookBack, 0);
  if (is_offset(fault.fault) || !fault.is_sharp) return result;
  return {Diagnosis::Verdict::kSensors, {fault}, result.moving};
}

std::vector<SensorFault> explain_score(const Observations& seen, SampleNumber since, SampleNumber depth) {
  const PreparedMode& prepared = seen.prepared();
  since = std::max(since, seen.history.begin());
  OffsetChart& chart = *seen.charts.find(Chart::kInstant);
  const Floats offsets = seen.offsets_since(since, chart.model().centre);

  // The candidates: the sensor that has moved furthest, and the one with the most evidence against it.
  SensorSet candidates;
  for (const Deviation& furthest :
       isolate(chart, offsets, seen.unscored, 1, tuning::kReleaseScore).deviations)
    candidates.push_back(furthest.sensor);
  std::size_t strongest = 0;
  float most = 0;
  for (std::size_t i = 0; i < prepared.size(); ++i) {
    const float against = prepared.checked[i] * seen.scorer.evidence().against(i);
    if (against > most && !contains(seen.unscored, i)) std::tie(strongest, most) = std::pair(i, against);
  }
  if (most > 0) candidates = with(std::move(candidates), strongest);

  for (const std::size_t candidate : candidates) {
    const SensorSet aside = with(seen.unscored, candidate);
    if (!Rescoring(prepared, seen.history, aside, depth).is_quiet_since(since)) continue;
    const SensorSet lookalikes = lookalikes_of(candidate, chart, offsets, aside);
    const std::size_t sensor = prefer_stuck(seen, candidate, lookalikes);
    // An offset that only the slow average shows is too faint for its shape to be told from noise.
    const float creep = seen.scorer.evidence().sensor[kCreepChannel][sensor];
    const bool is_faint = std::abs(creep) >= std::max(seen.scorer.evidence().against(sensor), 1.0F);
    SensorFault fault = describe(seen, sensor, aside, History::kDepth, is_faint ? creep : 0);
    if (!prepared.can_be_suspect(fault.sensor)) break;
    if (is_offset(fault.fault)) fault.lookalikes = lookalikes;
    if (fault.onset > seen.history.end - depth) fault.baseline = baseline_before(seen, fault.onset);
    fault.is_scored = true;
    return weigh_pairs(seen, fault);
  }
  return {};
}

SensorFault review(const Observations& seen, const SensorFault& fault) {
  const SampleNumber depth = std::min(seen.now() - fault.onset + tuning::kLeastLookBack, History::kDepth);
  SensorFault result = fault;
  if (is_offset(fault.fault)) {
    const SampleNumber first =
        std::max({fault.onset, seen.history.begin(), seen.history.end - tuning::kBaseline});
    OffsetChart& chart = chart_for(seen, fault.baseline);
    const Floats& reference = reference_of(seen, fault.baseline);
    const SensorSet excluded = with(seen.faulty, fault.sensor);
    const auto size = static_cast<float>(fault.size / seen.prepared().unit(fault.sensor));
    // A fault that is ending fits no shape. One that does not last from sample to sample may be noise.
    if (seen.noise.score(fault.sensor) < 1 &&
        !seen.still_shows(*seen.charts.find(Chart::kShift), reference, excluded, fault.sensor, size))
      return fault;
    const Floats offsets = seen.offsets_since(first, reference);
    result.lookalikes = lookalikes_of(fault.sensor, chart, offsets, excluded);
    const std::vector<SensorFault> weighed = weigh_pairs(seen, result);
    const auto own = std::ranges::find(weighed, fault.sensor, &SensorFault::sensor);
    if (own == weighed.end()) {
      // The first sensor of a better pair that has no alert yet takes over this alert. The charts find the
      // second.
      const SensorFault& instead = weighed[contains(seen.unscored, weighed.front().sensor) ? 1 : 0];
      return instead.lookalikes.empty() ? instead : fault;
    }
    if (own->lookalikes != result.lookalikes) return *own;
    if (!result.lookalikes.empty() && contains(fault.lookalikes, result.lookalikes.front())) {
      // With the likeliest lookalike excluded, this sensor may turn out to be normal.
      const std::size_t other = result.lookalikes.front();
      const SensorSet instead = with(without(excluded, fault.sensor), other);
      SensorSet theirs = lookalikes_of(other, chart, offsets, instead);
      chart.solve(offsets, instead);
      if (!contains(theirs, fault.sensor) && std::abs(chart.score(fault.sensor)) < tuning::kReleaseScore &&
          seen.prepared().can_be_suspect(other)) {
        result.sensor = other;
        result.lookalikes = std::move(theirs);
        result.size = chart.offset(other) * seen.prepared().unit(other);
      }
    }
  }
  const SensorFault shape = describe(seen, result.sensor, without(seen.faulty, fault.sensor), depth, 0);
  if (is_offset(shape.fault) != is_offset(fault.fault)) {
    if (!shape.is_sharp && shape.fault != Fault::kStuck) return result;
    result.size = shape.size;
    result.baseline = baseline_before(seen, shape.onset);
  } else if (is_offset(shape.fault) && shape.size * result.size < 0) {
    return result;
  }
  if (!is_offset(shape.fault)) result.lookalikes.clear();
  result.fault = shape.fault;
  result.onset = shape.onset;
  result.is_sharp = shape.is_sharp;
  result.is_plain = shape.is_plain;
  if (!result.baseline.average.empty()) result.earlier_offset = shape.earlier_offset;
  return result;
}

}  // namespace eigenwatch
