#pragma once

#include <vector>

#include "core/linalg/matrix.h"

namespace eigenwatch {

// Everything a PCA needs of any number of rows, in memory that depends on the columns alone.
//
// Invariant: rootᵀ·root equals XᵀX for the centred rows X, so `root` has their singular values and
// directions. Windows are folded in by QR, which is exact; a covariance is never formed.
struct Factor {
  double rows = 0;  // fractional after forgetting
  Vector origin;    // the mean is origin + offset, so that 1e9 ± 0.01 keeps its digits
  Vector offset;
  Matrix root;  // upper-triangular

  Factor() = default;
  explicit Factor(Index columns);

  void add(const Eigen::Ref<const Rows>& window);
  void merge(const Factor& other);

  // Makes each row so far count as `keep` of a row.
  void forget(double keep);

  [[nodiscard]] Factor select(const std::vector<Index>& kept_columns) const;
  [[nodiscard]] Index columns() const { return root.cols(); }
  [[nodiscard]] Vector mean() const { return origin + offset; }

  // The sample standard deviation of each column.
  [[nodiscard]] Vector deviation() const;

  // The root of the covariance of the columns, each multiplied by its `gain`.
  [[nodiscard]] Matrix covariance_root(const Vector& gain) const;

 private:
  Eigen::RowVectorXd join(double more_rows, const Vector& their_offset);
};

}  // namespace eigenwatch
