#pragma once

#include <array>
#include <span>

#include "core/model/model.h"
#include "core/residual/reconstruction.h"

namespace eigenwatch {

// A mode's relationships, ready for scoring. Immutable, so any number of streams can share one.
struct Views {
  Vector mean;
  Vector unit;
  Vector gain;     // 1 / unit, or 0
  Vector lacking;  // the variance added for a sensor that is flat or excluded
  std::size_t related = 0;
  Floats lag_weights;
  Floats change_mean;
  std::array<Precision, kViews> precision;

  // Where slow averages are too few to have relations of their own, the trend's precision is the level's
  // times this, and it has only a diagonal. Otherwise 0.
  float trend_gain = 0;

  explicit Views(const Relationships& relationships);

  [[nodiscard]] std::size_t size() const { return precision[kLevel].size; }
  [[nodiscard]] std::size_t width() const { return precision[kLevel].width; }

  void standardize(std::span<const double> sample, float* standardized) const;

  // The lags of a stream that has no past yet.
  [[nodiscard]] Floats unknown_lags() const;
};

// Whether the slow averages were enough for the trend to have relations of its own.
bool has_own_trend(const Relationships& relationships);

// The view whose relations a chart uses if it has none of its own.
constexpr View fallback_view(Chart chart, bool has_own_trend) {
  return chart >= Chart::kLevel && has_own_trend ? kTrend : kLevel;
}

// The lowest rank that is sufficient for each view, if the limits are calibrated on this many rows.
std::array<Index, kViews> sufficient_ranks(const Relationships& relationships, double calibration_rows,
                                           std::size_t threads);

using ViewResiduals = std::array<Residuals, kViews>;

// Works out the residuals of a stream's samples in every view.
class ViewSolver {
 public:
  explicit ViewSolver(const Views& views);

  // Advances `lags`. A view that has no data for this sample has null residuals.
  ViewResiduals solve(const float* standardized, const SensorSet& excluded, Floats& lags);

  [[nodiscard]] const Reconstruction& level() const { return level_; }

 private:
  const Views* views_;
  Floats changes_;
  Floats scaled_;
  Reconstruction level_;
  Reconstruction change_;
  std::optional<Reconstruction> trend_;
};

}  // namespace eigenwatch
