#pragma once

#include <span>

#include "core/linalg/factor.h"

namespace eigenwatch {

// Hotelling's T² and the squared prediction error of one sample, or their limits.
struct PcaStatistics {
  double t2 = 0;
  double spe = 0;
};

// The textbook PCA of standardized rows.
//
// Invariant: the directions are orthonormal, in order of variance, and each one's largest loading is
// positive, so that a refit is comparable.
struct Pca {
  double rows = 0;
  Vector mean;
  Vector scale;            // the sample standard deviation; 1 for a constant column
  Vector gain;             // 1 / scale; 0 for a constant column, which takes no part
  Vector singular_values;  // all of them
  Matrix directions;       // a column for each retained component

  [[nodiscard]] Index components() const { return directions.cols(); }
  [[nodiscard]] double variance(Index component) const;

  // The share of all variance that the first `count` components hold.
  [[nodiscard]] double explained(Index count) const;

  // How many singular values stand clear of rounding.
  [[nodiscard]] Index rank() const;
  [[nodiscard]] double condition_number() const;

  void retain(Index count);

  // Gives these columns of `sample` the values that leave the least SPE.
  void project(std::span<double> sample, std::span<const std::size_t> columns, Vector& work) const;

  // `sample` has no missing values. `work` is scratch space that callers keep between samples.
  [[nodiscard]] PcaStatistics statistics(std::span<const double> sample, Vector& work) const;
};

// Sets the members that follow from the factor without a decomposition.
Pca standardization(const Factor& factor);

// Retains every component.
Pca decompose(const Factor& factor);

// The largest principal angle, in degrees, between the leading components that both retain.
double subspace_angle(const Pca& one, const Pca& other);

}  // namespace eigenwatch
