#pragma once

#include <cstddef>

#include "core/linalg/kernels.h"
#include "core/linalg/matrix.h"

namespace eigenwatch {

// The inverse covariance of one view, laid out for the kernels. Row i, divided by its diagonal entry,
// is the regression of sensor i on all the others.
struct Precision {
  std::size_t size = 0;
  std::size_t width = 0;
  Floats matrix;
  Floats diagonal;
  Floats low_columns;  // where it is of low rank: see LowRank
  Floats low_diagonal;
  double log_volume = 0;  // the logarithm of the covariance's determinant

  Precision() = default;

  // The covariance is rootᵀ·root plus `extra_variance`, which is positive, on the diagonal.
  // With a `rank`, it is taken to be that many common causes and each sensor's own noise.
  Precision(Matrix root, const Vector& extra_variance, Index rank = 0);

  [[nodiscard]] kernels::Symmetric symmetric() const {
    if (low_columns.empty()) return {width, size, matrix.data()};
    return {width, low_columns.size() / width, low_columns.data(), low_diagonal.data()};
  }

  [[nodiscard]] const float* column(std::size_t sensor) const { return &matrix[sensor * width]; }
};

// The variance, as a share of each sensor's own, that keeps exact relations from claiming infinite
// precision. It grows where the rows are too few to pin the relations down.
double ridge(double rows, Index sensors);

// For arithmetic on all entries at once.
inline auto as_array(Floats& values) { return Eigen::ArrayXf::MapAligned(values.data(), std::ssize(values)); }
inline auto as_array(const Floats& values) {
  return Eigen::ArrayXf::MapAligned(values.data(), std::ssize(values));
}

Floats to_floats(const Eigen::Ref<const Vector>& values, float padding);

}  // namespace eigenwatch
