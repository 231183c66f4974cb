#include "core/train/wander.h"

#include <algorithm>
#include <cmath>

#include "core/model/decompose.h"
#include "core/model/factor.h"
#include "core/model/precision.h"
#include "core/train/training_set.h"

namespace eigenwatch {
namespace {

constexpr Index kBlocks = 16;

constexpr double kUnrelated = 600;   // 1 over the slow variance at which a shared trend is no relation
constexpr double kTrendReach = 150;  // the variance allowed a sensor that did nothing but trend
constexpr double kTrendPower = 4.5;  // so that ordinary slow movement gets next to none
constexpr double kResidualReach = 60;
constexpr double kJointReach = 2;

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

// Of each sensor's residual against the others.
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

Wander wander_of(const Rows& rows, const Vector& unit) {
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
  const Eigen::ArrayXd unexplained = (kUnrelated * first.slow_variance).min(1.0);
  const Eigen::ArrayXd reach = kTrendReach * variance_between(means, 4).min(1.0).pow(kTrendPower);
  const Eigen::ArrayXd trend = reach * unexplained.square();

  // A residual that is slow has taken few independent values.
  const Slowness second = slowness(root, means, least + trend, 8, factor.rows);
  return {.alone = trend + kResidualReach * second.slow_variance.square() / second.variance,
          .together = between(means, 4) * std::sqrt(kJointReach * (reach - trend).maxCoeff())};
}

Wander blend_wander(const Wander& old, const Wander& fresh, double old_share) {
  // Rows cannot be averaged, and stacking them would grow with every update.
  return {.alone = old_share * old.alone + (1 - old_share) * fresh.alone,
          .together = old_share >= 0.5 ? old.together : fresh.together};
}

}  // namespace eigenwatch
