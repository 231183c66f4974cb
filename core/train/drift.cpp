#include "core/train/drift.h"

#include <algorithm>
#include <cmath>

#include "core/model/views.h"

namespace eigenwatch {

Drift measure_drift(const Model& approved, const Model& candidate) {
  Drift drift{.new_modes = candidate.modes.size() != approved.modes.size()};
  for (std::size_t m = 0; m < std::min(approved.modes.size(), candidate.modes.size()); ++m) {
    const Mode& before = approved.modes[m];
    const Mode& after = candidate.modes[m];
    drift.angle = std::max(drift.angle, subspace_angle(before.pca, after.pca));

    const Views old_views(before.relationships);
    const Views new_views(after.relationships);
    Floats centre(old_views.width());
    old_views.standardize({new_views.mean.data(), new_views.size()}, centre.data());
    ViewSolver solver(old_views);
    Floats lags = old_views.unknown_lags();
    const float* residuals = solver.solve(centre.data(), {}, lags)[kTrend].standardized;
    for (Index i = 0; i < old_views.mean.size(); ++i) {
      if (approved.sensors[i].role != Role::kChecked) continue;
      const double limit = before.limits.sensor[kCreepChannel].bound[i];
      const double looser =
          std::sqrt(old_views.precision[kTrend].diagonal[i] / new_views.precision[kTrend].diagonal[i]);
      drift.shift = std::max(drift.shift, std::abs(residuals[i]) / limit);
      drift.widening = std::max(drift.widening, looser * after.limits.sensor[kCreepChannel].bound[i] / limit);
    }
  }
  return drift;
}

}  // namespace eigenwatch
