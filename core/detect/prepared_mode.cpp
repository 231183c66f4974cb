#include "core/detect/prepared_mode.h"

#include <cmath>

#include "core/tuning.h"

namespace eigenwatch {

PreparedMode::PreparedMode(const Model& source, std::size_t number)
    : model(source),
      mode(source.modes[number]),
      index(number),
      views(mode.relationships),
      score_charts(mode.limits, views.related, true),
      charts(chart_models(mode.charts, views, source.period)),
      checked(checked_sensors(source.sensors)),
      log_volume(views.precision[kLevel].log_volume +
                 2 * (views.unit.array() > 0).select(views.unit.array().log(), 0.0).sum()) {
  for (const SensorProfile& profile : mode.profiles)
    still_limits.push_back(profile.still_limit > 0 ? std::min<double>(profile.still_limit, tuning::kDwell)
                                                   : HUGE_VAL);
}

double PreparedMode::few_rows() const { return 1 + tuning::kFewRows / mode.pca.rows; }

double PreparedMode::unexplained(std::size_t sensor) const {
  return mode.profiles[sensor].error / std::sqrt(views.precision[kLevel].diagonal[sensor]);
}

bool PreparedMode::is_corroborated(std::size_t sensor) const {
  return unexplained(sensor) < tuning::kUncorroborated;
}

bool PreparedMode::can_be_suspect(std::size_t sensor, bool is_step) const {
  if (mode.profiles[sensor].stepwise && unexplained(sensor) > tuning::kUncorroborated / 2) return false;
  const Role role = model.sensors[sensor].role;
  return role == Role::kChecked || (role == Role::kDriver && is_step);
}

}  // namespace eigenwatch
