#include "core/train/drift_allowance.h"

#include <algorithm>
#include <cmath>

#include "core/linalg/decompose.h"
#include "core/linalg/factor.h"
#include "core/linalg/precision.h"
#include "core/train/training_set.h"
#include "core/tuning.h"

namespace eigenwatch {
namespace {

constexpr Index kBlocks = 16;

// The means over `count` equal parts, given those over kBlocks, scaled so that their squares add up to
// the variance between the parts.
Matrix between(const Matrix& means, Index count) {
  Matrix parts(count, means.cols());
  Index row = 0;
  for (const Span& part : split_evenly(means.rows(), count))
    parts.row(row++) = means.middleRows(part.first, part.count).colwise().mean();
  return parts / std::sqrt(count);
}

Eigen::ArrayXd variance_between(const Matrix& means, Index count) {
  return between(means, count).colwise().squaredNorm();
}

// The variance of each sensor's residual against the others, and the slow part of it.
struct Slowness {
  Eigen::ArrayXd variance;
  Eigen::ArrayXd slow_variance;  // between parts of the data, beyond what white noise would leave there
};

Slowness slowness(const Matrix& root, const Matrix& means, const Vector& extra_variance, Index parts,
                  double rows) {
  const Precision precision(root, extra_variance);
  const Eigen::Map<const Eigen::MatrixXf> padded(precision.matrix.data(), static_cast<Index>(precision.width),
                                                 root.cols());
  const Matrix regression = padded.topRows(root.cols()).cast<double>() *
                            padded.diagonal().cast<double>().cwiseInverse().asDiagonal();
  const Eigen::ArrayXd variance = product(root, regression).colwise().squaredNorm().array() + 1e-12;
  const double chance = static_cast<double>(parts) / rows;
  return {variance, (variance_between(means * regression, parts) - chance * variance).max(0.0)};
}

}  // namespace

Vector drift_allowance(const Rows& rows, const Vector& unit) {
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

  const Matrix root = factor.covariance_root(gain);
  const Eigen::ArrayXd least = Eigen::ArrayXd::Constant(rows.cols(), ridge(factor.rows, rows.cols()));

  // Sensors that trend through the whole of training only seem related, unless they follow each other's
  // every slow turn.
  const Slowness first = slowness(root, means, least, kBlocks, factor.rows);
  const Eigen::ArrayXd unexplained = (tuning::kUnrelated * first.slow_variance).min(1.0);
  const Eigen::ArrayXd reach =
      tuning::kTrendReach * variance_between(means, 4).min(1.0).pow(tuning::kTrendPower);
  const Eigen::ArrayXd trend = reach * unexplained.square();

  // A residual that is slow has taken few independent values.
  const Slowness second = slowness(root, means, least + trend, 8, factor.rows);
  return trend + tuning::kResidualReach * second.slow_variance.square() / second.variance;
}

}  // namespace eigenwatch
