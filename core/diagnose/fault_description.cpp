#include "core/diagnose/fault_description.h"

#include <algorithm>

#include "core/diagnose/rescoring.h"
#include "core/tuning.h"

namespace eigenwatch {

std::optional<SampleNumber> still_since(const Observations& seen, std::size_t sensor) {
  const SensorProfile& profile = seen.prepared().mode.profiles[sensor];
  // The data checks count further back than the history goes, but do not count values carried forward.
  SampleNumber still = std::max<SampleNumber>(seen.data.still(sensor), 1);
  const double latest = seen.history.reading(seen.now(), sensor);
  while (seen.now() - still >= seen.history.begin() &&
         seen.history.reading(seen.now() - still, sensor) == latest)
    ++still;
  const SampleNumber least = profile.still_limit > 0 ? profile.still_limit / 3 : History::kDepth / 2;
  if (still < std::max<SampleNumber>(least, 4) || seen.data.is_at_stop(sensor, seen.prepared()))
    return std::nullopt;
  return seen.history.end - still;
}

SensorFault describe(const Observations& seen, std::size_t sensor, const SensorSet& excluded,
                     SampleNumber depth, double sign) {
  const Rescoring run(seen.prepared(), seen.history, with(excluded, sensor), depth, sensor);
  const Shape shape = run.shape(sign);
  SensorFault fault{.sensor = sensor,
                    .fault = shape.fault,
                    .onset = run.first() + static_cast<SampleNumber>(shape.onset),
                    .size = shape.size,
                    .earlier_offset = shape.baseline,
                    .is_sharp = shape.is_sharp || (shape.is_clear && !is_offset(shape.fault)),
                    .is_plain = shape.is_plain};
  // An offset that is older than the samples examined grew too slowly for its onset to be seen, so it is a
  // drift.
  const bool is_old = shape.onset < tuning::kLeastBaseline || (!shape.is_clear && depth == History::kDepth);
  if (is_offset(fault.fault) && is_old && run.first() > seen.history.opening)
    fault = {.sensor = sensor,
             .fault = Fault::kDrift,
             .onset = run.first(),
             .size = shape.size,
             .is_plain = shape.is_plain};
  const std::optional<SampleNumber> still = still_since(seen, sensor);
  if (still && *still <= fault.onset + tuning::kSameOnset)
    return {.sensor = sensor, .fault = Fault::kStuck, .onset = *still};
  return fault;
}

Baseline baseline_before(const Observations& seen, SampleNumber onset) {
  const SampleNumber first = std::max(seen.history.begin(), onset - tuning::kBaseline);
  if (onset - first < tuning::kLeastBaseline) return {};
  return {seen.average(first, onset), seen.prepared().index, (first + onset) / 2};
}

}  // namespace eigenwatch
