#include "core/train/imputation.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/linalg/pca.h"
#include "core/random.h"
#include "core/residual/reconstruction.h"

namespace eigenwatch {
namespace {

// Each round shrinks the error of the guesses by about twice the missing share.
int rounds_needed(double missing_share) {
  return static_cast<int>(std::ceil(std::log(1e-3) / std::log(std::min(2 * missing_share, 0.6)))) + 1;
}

void fill_with_means(Rows& rows) {
  for (auto column : rows.colwise()) {
    const auto missing = column.array().isNaN().eval();
    if (!missing.any()) continue;
    // Measured from a reading, so that a constant column stays exactly constant.
    const auto known =
        std::find_if(column.begin(), column.end(), [](double value) { return !std::isnan(value); });
    const double origin = known == column.end() ? 0 : *known;
    const double count = std::max(static_cast<double>(missing.size() - missing.count()), 1.0);
    column = missing.select(origin + missing.select(0.0, column.array() - origin).sum() / count, column);
  }
}

}  // namespace

Rows completed(Rows rows) {
  const Index missing = rows.array().isNaN().count();
  if (missing == 0) return rows;
  Rows result = rows;
  fill_with_means(result);

  Random random(1);
  Floats sample(kernels::padded(rows.cols()));
  Floats noise;
  for (int round = rounds_needed(static_cast<double>(missing) / static_cast<double>(rows.size())); round > 0;
       --round) {
    Factor factor(rows.cols());
    factor.add(result);
    const Pca standard = standardization(factor);
    const Precision precision(factor.covariance_root(standard.gain),
                              Vector::Constant(rows.cols(), ridge(factor.rows, rows.cols())));
    Reconstruction reconstruction(precision);
    for (Index row = 0; row < rows.rows(); ++row) {
      if (!rows.row(row).hasNaN()) continue;
      for (Index i = 0; i < rows.cols(); ++i) {
        sample[i] = standard.gain[i] > 0
                        ? static_cast<float>((rows(row, i) - standard.mean[i]) * standard.gain[i])
                        : 0;
      }
      noise.resize(reconstruction.solve(sample.data(), {}).untrusted);
      for (float& draw : noise) draw = static_cast<float>(random.normal());
      reconstruction.draw(noise, sample.data());
      for (Index i = 0; i < rows.cols(); ++i) {
        if (standard.gain[i] > 0 && std::isnan(rows(row, i))) {
          result(row, i) = standard.mean[i] + sample[i] * standard.scale[i];
        }
      }
    }
  }
  return result;
}

}  // namespace eigenwatch
