#include "core/linalg/precision.h"

#include <algorithm>
#include <utility>

#include "core/linalg/decompose.h"
#include "core/linalg/low_rank.h"

namespace eigenwatch {

namespace {

Floats padded_columns(const Matrix& columns) {
  const std::size_t width = kernels::padded(columns.rows());
  Floats floats(width * columns.cols());
  Eigen::Map<Eigen::MatrixXf>(floats.data(), static_cast<Index>(width), columns.cols())
      .topRows(columns.rows()) = columns.cast<float>();
  return floats;
}

// Interleaves the columns, so that a product reads memory sequentially.
Floats interleaved(const Matrix& columns) {
  constexpr auto kLanes = static_cast<Index>(kernels::kLanes);
  const auto width = static_cast<Index>(kernels::padded(columns.rows()));
  Floats floats(width * columns.cols());
  for (Index column = 0; column < columns.cols(); ++column) {
    const Index first = column / kLanes * kLanes * width + column % kLanes * kLanes;
    for (Index row = 0; row < columns.rows(); ++row)
      floats[first + row / kLanes * kLanes * kLanes + row % kLanes] =
          static_cast<float>(columns(row, column));
  }
  return floats;
}

}  // namespace

Precision::Precision(Matrix root, const Vector& extra_variance, Index rank)
    : size(root.cols()), width(kernels::padded(size)) {
  fold_triangle(root, extra_variance.cwiseSqrt().asDiagonal());
  log_volume = 2 * root.diagonal().array().abs().log().sum();
  Matrix inverse = inverse_from_root(root);
  if (rank > 0) {
    const LowRank low = low_rank_inverse(root, inverse.diagonal(), rank);
    log_volume = low.log_volume;
    low_columns = interleaved(low.columns);
    low_diagonal = to_floats(low.diagonal, 0);
    // Leaving sensors out takes whole columns.
    inverse = -product(low.columns, low.columns.transpose());
    inverse.diagonal() += low.diagonal;
  }
  matrix = padded_columns(inverse);
  diagonal = to_floats(inverse.diagonal(), 1);
}

double ridge(double rows, Index sensors) {
  constexpr double kLeast = 1e-4;
  constexpr double kAmpleRowsPerSensor = 5;
  const double shortage = static_cast<double>(sensors) / rows - 1 / kAmpleRowsPerSensor;
  return kLeast + std::clamp(shortage / 10, 0.0, 0.3);
}

Floats to_floats(const Eigen::Ref<const Vector>& values, float padding) {
  Floats floats(kernels::padded(values.size()), padding);
  std::ranges::transform(values, floats.begin(), [](double value) { return static_cast<float>(value); });
  return floats;
}

}  // namespace eigenwatch
