#include "core/model/precision.h"

#include <algorithm>
#include <utility>

#include "core/model/decompose.h"

namespace eigenwatch {

Precision::Precision(Matrix root, const Vector& extra_variance)
    : size(root.cols()), width(kernels::padded(size)), matrix(size * width) {
  fold_triangle(root, extra_variance.cwiseSqrt().asDiagonal());
  log_volume = 2 * root.diagonal().array().abs().log().sum();
  const Matrix inverse = inverse_from_root(std::move(root));
  Eigen::Map<Eigen::MatrixXf>(matrix.data(), static_cast<Index>(width), inverse.cols())
      .topRows(inverse.rows()) = inverse.cast<float>();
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
