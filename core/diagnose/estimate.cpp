#include "core/diagnose/estimate.h"

#include <algorithm>
#include <cmath>

#include "core/tuning.h"

namespace eigenwatch {

Estimate estimate_of(const Observations& seen, std::size_t sensor, const SensorFault* fault) {
  const PreparedMode& prepared = seen.prepared();
  if (!prepared.model.sensors[sensor].related()) return {};
  Estimate estimate{seen.scorer.estimate(sensor), 2 * seen.scorer.spread(sensor)};
  if (fault == nullptr) return estimate;
  const double corrected = seen.data.clean()[sensor] - fault->size;
  // For a weakly related sensor, its own reading less the fault's offset is the better estimate.
  if (is_offset(fault->fault) && !prepared.is_corroborated(sensor) && !is_missing(corrected))
    return {corrected, estimate.uncertainty};
  // Residuals are autocorrelated, so the residual just before the fault still improves the estimate.
  const auto age = static_cast<double>(std::max<SampleNumber>(seen.now() - fault->onset, 4));
  estimate.value +=
      fault->earlier_offset * std::pow(prepared.mode.profiles[sensor].persistence, age / kPersistenceLag);
  return estimate;
}

Estimate estimate_instead(const Observations& seen, std::size_t sensor, std::size_t suspect) {
  SampleScorer alternative(seen.prepared());
  alternative.step(seen.data.clean(), with(without(seen.unscored, suspect), sensor));
  return {alternative.estimate(sensor), 2 * alternative.spread(sensor)};
}

bool is_extrapolated(const Observations& seen, std::size_t sensor, double estimate) {
  const PreparedMode& prepared = seen.prepared();
  const std::vector<Sensor>& sensors = prepared.model.sensors;
  if (sensors[sensor].outside(estimate) > tuning::kRangeMargin) return true;
  const float* weights = prepared.views.precision[kLevel].column(sensor);
  double beyond = 0;  // how much of the estimate comes from beyond the others' ranges
  for (const std::size_t other : seen.data.unusual()) {
    const Sensor& about = sensors[other];
    if (!about.related() || contains(seen.unscored, other) || is_missing(seen.data.clean()[other])) continue;
    const double excess = about.outside(seen.data.clean()[other]) - tuning::kRangeMargin;
    if (excess > 0)
      beyond += std::abs(weights[other]) * excess * (about.highest - about.lowest) / prepared.unit(other);
  }
  return beyond / weights[sensor] * prepared.unit(sensor) > seen.scorer.spread(sensor);
}

}  // namespace eigenwatch
