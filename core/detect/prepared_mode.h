#pragma once

#include <vector>

#include "core/detect/control_charts.h"
#include "core/residual/chart_models.h"

namespace eigenwatch {

// One mode of a model, with everything worked out that scoring needs. Immutable.
struct PreparedMode {
  // The model must outlive this.
  PreparedMode(const Model& source, std::size_t number);
  PreparedMode(const PreparedMode&) = delete;

  const Model& model;
  const Mode& mode;
  std::size_t index;
  Views views;
  ControlCharts control_charts;
  std::vector<ChartModel> charts;
  Floats checked;                    // 1 for each sensor that counts in the sample score
  double log_volume;                 // of the determinant of its covariance, in the sensors' own units
  std::vector<double> still_limits;  // when a hold is first looked at; infinite for never

  [[nodiscard]] std::size_t size() const { return views.size(); }
  [[nodiscard]] double unit(std::size_t sensor) const { return views.unit[static_cast<Index>(sensor)]; }

  // How much wider a limit must be for resting on so few rows.
  [[nodiscard]] double few_rows() const;

  // The standard error of what all the others imply for a sensor, as a share of its own spread.
  [[nodiscard]] double unexplained(std::size_t sensor) const;

  // Whether the others say much about what it should read.
  [[nodiscard]] bool is_corroborated(std::size_t sensor) const;

  // Whether an offset, or one that came in a step, can be the sensor's own fault. Weather and load move as
  // they please, but not in steps, and a set-point moves in nothing else.
  [[nodiscard]] bool can_accuse(std::size_t sensor, bool is_step = false) const;
};

}  // namespace eigenwatch
