#include "core/monitor/detection_limits.h"

#include <algorithm>
#include <cmath>

#include "core/detect/jump_chart.h"
#include "core/detect/offset_chart.h"
#include "core/statistics.h"
#include "core/tuning.h"

namespace eigenwatch {

std::vector<Capability> capabilities(const PreparedModel& prepared, std::size_t mode) {
  const PreparedMode& own = *prepared.modes.at(mode);
  std::vector<Capability> result;
  for (const Sensor& sensor : own.model.sensors) {
    const std::size_t i = result.size();
    Capability& one = result.emplace_back(Capability{name_of(sensor.role)});
    if (!sensor.related()) continue;
    if (sensor.role == Role::kChecked && !own.is_corroborated(i)) one.role = "unrelated";
    one.explained = std::max(1 - square(own.unexplained(i)), 0.0);
    one.estimate_error = 2 * own.unexplained(i) * own.unit(i);
    if (own.can_be_suspect(i, true)) {
      // A step must also stand clear of the scatter on either side of it.
      const double spread = own.unit(i) / std::sqrt(own.views.precision[kChange].diagonal[i]);
      one.smallest_step = jump_limit(own, i) * spread * tuning::kSureShare;
    }
  }
  for (const ChartModel& model : own.charts) {
    if (model.chart == Chart::kLocal || model.chart == Chart::kInstant) continue;
    const OffsetChart chart(model, own.views);
    for (std::size_t i = 0; i < result.size(); ++i) {
      if (!own.can_be_suspect(i)) continue;
      const double limit = chart.limit(i) * own.unit(i) * tuning::kSureShare;
      result[i].smallest_step = std::fmin(result[i].smallest_step, limit);
      if (!is_difference(model.chart)) result[i].smallest_drift = std::fmin(result[i].smallest_drift, limit);
    }
  }
  return result;
}

std::vector<std::string> notes_on(const Model& model) {
  std::vector<std::string> notes = model.notes;
  const auto lacks_charts = [](const Mode& mode) {
    return std::ranges::all_of(mode.charts, [](const ChartFit& fit) { return fit.windows == 0; });
  };
  if (model.rows() >= tuning::kRowsForCharts && std::ranges::all_of(model.modes, lacks_charts)) {
    notes.emplace_back(
        "This model is from release 0.3.0 or earlier, so its limits on steps and drifts are estimates, "
        "which may be too tight or too wide. A new fit on the same data would measure them, and add "
        "relations for each time scale, and local models where the relations are curved.");
  }
  return notes;
}

}  // namespace eigenwatch
