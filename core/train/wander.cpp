#include "core/train/wander.h"

#include <algorithm>
#include <cmath>

#include "core/model/factor.h"
#include "core/model/precision.h"
#include "core/train/training_set.h"

namespace eigenwatch {
namespace {

constexpr Index kBlocks = 16;

// The mean square of each column's means over `count` equal parts, given its means over kBlocks parts.
Eigen::ArrayXd variance_between(const Matrix& means, Index count) {
  Eigen::ArrayXd sum = Eigen::ArrayXd::Zero(means.cols());
  for (const Span& part : split_evenly(means.rows(), count)) {
    sum += means.middleRows(part.first, part.count).colwise().mean().array().square().transpose();
  }
  return sum / static_cast<double>(count);
}

}  // namespace

Vector wander_of(const Rows& rows, const Vector& unit) {
  const Vector gain = (unit.array() > 0).select(unit.cwiseInverse(), 0.0);
  Factor factor(rows.cols());
  factor.add(rows);
  const std::vector<Span> blocks = split_evenly(rows.rows(), kBlocks);
  const Vector mean = factor.mean();
  Matrix means(kBlocks, rows.cols());
  for (Index b = 0; b < kBlocks; ++b) {
    const auto centred = rows.middleRows(blocks[b].first, blocks[b].count).rowwise() - mean.transpose();
    means.row(b) = centred.colwise().mean().cwiseProduct(gain.transpose());
  }

  // A trend through the whole of training. Two such sensors only seem to be related.
  const Eigen::ArrayXd trend = 150 * variance_between(means, 4).min(1.0).pow(4.5);

  // A residual that is slow. Its means over parts of the data show how few independent values it took.
  const Precision precision(factor.covariance_root(gain), trend + ridge(factor.rows, rows.cols()));
  const Eigen::Map<const Eigen::MatrixXf> padded(precision.matrix.data(), static_cast<Index>(precision.width),
                                                 rows.cols());
  const Matrix regression = padded.topRows(rows.cols()).cast<double>() *
                            padded.diagonal().cast<double>().cwiseInverse().asDiagonal();
  const Eigen::ArrayXd variance =
      (factor.covariance_root(gain) * regression).colwise().squaredNorm().array() + 1e-12;
  const Matrix residual_means = means * regression;
  const Eigen::ArrayXd slow_share = variance_between(residual_means, 8) / variance;
  // White noise leaves this much in the means too.
  const double chance = 8 / factor.rows;
  return trend + 60 * variance * (slow_share - chance).max(0.0).pow(2);
}

}  // namespace eigenwatch
