#include "core/monitor/model_distance.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/detect/chart_bank.h"
#include "core/tuning.h"

namespace eigenwatch {

ModelDistance measure_distance(const PreparedModel& approved, const PreparedModel& candidate) {
  const Model& model = *approved.model;
  ModelDistance drift{.new_modes = candidate.modes.size() != approved.modes.size(),
                      .absorbed = std::vector<double>(approved.size())};
  std::size_t shifted = 0;
  std::size_t widened = 0;
  const float aged = ageing(model, candidate.model->provenance.to, 0);
  for (std::size_t m = 0; m < std::min(approved.modes.size(), candidate.modes.size()); ++m) {
    const PreparedMode& before = *approved.modes[m];
    const PreparedMode& after = *candidate.modes[m];
    drift.angle = std::max(drift.angle, subspace_angle(before.mode.pca, after.mode.pca));

    const auto level = static_cast<std::size_t>(Chart::kLevel);
    OffsetChart old_chart(before.charts.at(level), before.views);
    const OffsetChart new_chart(after.charts.at(level), after.views);
    Floats centre(before.views.width());
    before.views.standardize({after.views.mean.data(), after.size()}, centre.data());
    old_chart.solve(centre, {});
    for (std::size_t i = 0; i < before.size(); ++i) {
      if (m == 0) drift.absorbed[i] = old_chart.offset(i) * before.unit(i);
      if (!before.can_be_suspect(i)) continue;
      // Where the plant as a whole has moved, the approved model would have allowed for that too.
      const double allowed = old_chart.limit(i) * before.unit(i) * old_chart.model().widening(aged) *
                             std::max(old_chart.scale(i), 1.0F);
      const double shift = std::abs(old_chart.offset(i)) * before.unit(i) / allowed;
      const double widening = new_chart.limit(i) * after.unit(i) / allowed;
      if (shift > drift.shift) std::tie(drift.shift, shifted) = std::pair(shift, i);
      if (widening > drift.widening) std::tie(drift.widening, widened) = std::pair(widening, i);
    }
  }
  if (drift.new_modes) {
    drift.objection = "it has a new operating mode";
  } else if (drift.shift > tuning::kMostShift) {
    drift.objection =
        fmt::format("{} has moved against the other sensors by {:.0f}% of its limit, and may be drifting",
                    model.sensors[shifted].label(), 100 * drift.shift);
  } else if (drift.widening > tuning::kMostWidening) {
    drift.objection = fmt::format("the limit on {} would be {:.1f} times as wide",
                                  model.sensors[widened].label(), drift.widening);
  }
  return drift;
}

}  // namespace eigenwatch
