#pragma once

#include <vector>

#include "core/detect/score_charts.h"
#include "core/residual/chart_models.h"

namespace eigenwatch {

// One mode of a model, with everything precomputed that scoring needs. Immutable.
struct PreparedMode {
  // The model must outlive this.
  PreparedMode(const Model& source, std::size_t number);
  PreparedMode(const PreparedMode&) = delete;

  const Model& model;
  const Mode& mode;
  std::size_t index;
  Views views;
  ScoreCharts score_charts;
  std::vector<ChartModel> charts;
  Floats checked;                    // 1 for each sensor that counts in the sample score
  double log_volume;                 // of the determinant of its covariance, in the sensors' own units
  std::vector<double> still_limits;  // repeats after which a sensor is tested for sticking

  [[nodiscard]] std::size_t size() const { return views.size(); }
  [[nodiscard]] double unit(std::size_t sensor) const { return views.unit[static_cast<Index>(sensor)]; }

  // The factor by which limits widen because training had few rows.
  [[nodiscard]] double few_rows() const;

  // The standard error of what all the others imply for a sensor, as a share of its own spread.
  [[nodiscard]] double unexplained(std::size_t sensor) const;

  // Whether the other sensors predict this one well.
  [[nodiscard]] bool is_corroborated(std::size_t sensor) const;

  // Whether an offset, or with `is_step` a step, can be reported as this sensor's fault. A driver such as
  // weather or load moves freely, but not in steps. A set-point moves only in steps.
  [[nodiscard]] bool can_be_suspect(std::size_t sensor, bool is_step = false) const;
};

}  // namespace eigenwatch
