#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "core/linalg/precision.h"
#include "core/reading.h"

namespace eigenwatch {

// One sample's residuals in one view.
struct Residuals {
  const float* standardized = nullptr;  // each sensor against the trusted others; NaN where missing
  const float* lost = nullptr;          // see kernels::accumulate
  float distance = 0;                   // the squared Mahalanobis distance of the trusted sensors
  std::size_t untrusted = 0;
};

// The square of the largest residual of a trusted sensor: the part of the distance that is its alone.
inline float worst_square(const Residuals& residuals, std::size_t sensors, const SensorSet& excluded) {
  float worst = 0;
  for (std::size_t i = 0; i < sensors; ++i) {
    const float square = residuals.standardized[i] * residuals.standardized[i];
    if (square > worst && !contains(excluded, i)) worst = square;
  }
  return worst;
}

// The one interface to every residual model, whether of samples, their changes, or windows of them.
// It reconstructs every sensor from the trusted others: those neither missing nor excluded.
//
// Leaving sensors out is exact. It is a partial Cholesky elimination of their rows of the precision,
// which is kept for as long as the same sensors are out.
class Reconstruction {
 public:
  // The precision must outlive this.
  explicit Reconstruction(const Precision& precision);

  Residuals solve(const float* sample, const SensorSet& excluded) {
    if (excluded.empty() && untrusted_.empty()) {
      const float distance = kernels::score_whole(matrix_, sample, deviation_.data(), known_.data(),
                                                  pull_.data(), standardized_.data());
      if (!std::isnan(distance)) return {.standardized = standardized_.data(), .distance = distance};
    }
    return solve_without(sample, excluded);
  }

  // The functions below give the results of the last solve().
  [[nodiscard]] float estimate(std::size_t sensor) const;
  [[nodiscard]] float deviation(std::size_t sensor) const;

  // Replaces the missing values with their estimates.
  void fill(float* sample) const;

  // As fill, with the scatter that true values would have. `noise` has a standard normal draw for each.
  void draw(std::span<const float> noise, float* sample) const;

 private:
  Residuals solve_without(const float* sample, const SensorSet& excluded);
  void leave_out(const float* sample, const SensorSet& excluded);
  void eliminate();
  void substitute_back(std::span<float> values) const;
  [[nodiscard]] float untrusted_variance(std::size_t position) const;
  [[nodiscard]] float root(std::size_t row, std::size_t column) const {
    return eliminated_[column * precision_->width + untrusted_[row]];
  }

  const Precision* precision_;
  kernels::Symmetric matrix_;
  SensorSet untrusted_;  // the excluded ones first
  SensorSet wanted_;
  std::size_t excluded_count_ = 0;
  Floats eliminated_;  // a Cholesky column for each untrusted sensor
  Floats deviation_;   // of each residual, given the trusted sensors
  Floats lost_;
  Floats known_;
  Floats pull_;  // the precision times the completed sample
  Floats standardized_;
  Floats estimates_;  // of the untrusted sensors
  mutable Floats work_;
};

}  // namespace eigenwatch
