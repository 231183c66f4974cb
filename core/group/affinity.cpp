#include "core/group/affinity.h"

#include <algorithm>
#include <cmath>

#include "core/group/innovations.h"
#include "core/linalg/decompose.h"
#include "core/statistics.h"

namespace eigenwatch {
namespace {

constexpr float kLeastAffinity = 0.25F;
constexpr float kClearAffinity = 0.5F;
constexpr Index kAmpleRelatives = 2;  // with this many clear relatives, a tag skips the slower scales
constexpr double kShareOfClosest = 0.6;
constexpr double kAmpleRows = 150;
constexpr double kLeastIndependentRows = 30;

constexpr Index kMostSharedCauses = 6;
constexpr double kLeastReach = 0.25;  // share of the tags that a plant-wide cause must affect
constexpr double kLeastTagsReached = 30;
constexpr double kLeastLead = 1.5;  // of its variance over that of the next cause
constexpr Index kLeastOwnCauses = 3;
constexpr double kLeastShareLeft = 0.7;

double count_related(const Matrix& correlations) {
  return static_cast<double>(((correlations.array().abs() > kLeastAffinity).colwise().count() > 1).count());
}

// Takes out of the correlations the leading components that reach much of the plant and stand clear of the
// rest, provided that the rest are more than noise.
void remove_shared_causes(Matrix& correlations, double rows) {
  const auto tags = static_cast<double>(correlations.cols());
  if (tags < kLeastTagsReached) return;
  const Svd leading = leading_svd(correlations, kMostSharedCauses + kLeastOwnCauses, 1);
  const double noise_edge = square(1 + std::sqrt(tags / rows));  // Marchenko and Pastur
  Index shared = 0;
  for (Index cause = 0; cause < kMostSharedCauses; ++cause) {
    const double reach = 1 / leading.directions.col(cause).array().pow(4).sum();
    if (reach < std::max(kLeastReach * tags, kLeastTagsReached)) break;
    const double left = 1 - leading.values.head(cause + 1).sum() / tags;
    if (leading.values[cause] > kLeastLead * leading.values[cause + 1] &&
        leading.values[cause + kLeastOwnCauses] > 2 * left * noise_edge)
      shared = cause + 1;
  }
  if (shared == 0) return;
  const Matrix causes =
      leading.directions.leftCols(shared) * leading.values.head(shared).cwiseSqrt().asDiagonal();
  Matrix rest = correlations - causes * causes.transpose();
  const Vector gain = rest.diagonal().cwiseMax(0.02).cwiseSqrt().cwiseInverse();
  // Taking a cause out makes tags that were unrelated seem opposed.
  rest = (correlations.array().abs() > 4 / std::sqrt(rows))
             .select(gain.asDiagonal() * rest * gain.asDiagonal(), 0);
  // A cause whose removal leaves its tags unrelated belonged to one large unit, so it is kept.
  if (count_related(rest) > kLeastShareLeft * count_related(correlations)) correlations = std::move(rest);
}

// The fastest time scale links all tags. A slower one links only tags that still lack relatives, to their
// closest.
void add_scale(const Matrix& correlations, double rows, bool is_quickest, Eigen::MatrixXf& affinity) {
  const Index tags = affinity.cols();
  const double error = 1 / std::sqrt(rows - 3);  // of Fisher's z
  const double chance = std::tanh(error * std::sqrt(2 * std::log(100 * square(static_cast<double>(tags)))));
  const Eigen::ArrayX<Index> relatives = (affinity.array() > kClearAffinity).colwise().count();
  for (Index tag = 0; tag < tags; ++tag) {
    if (relatives[tag] >= (rows < kAmpleRows ? 1 : kAmpleRelatives)) continue;
    Eigen::ArrayXd size = correlations.col(tag).array().abs().min(1.0);
    size[tag] = 0;
    const double least = std::max(chance, is_quickest ? 0 : kShareOfClosest * size.maxCoeff());
    const Eigen::ArrayXf sure = (size - 2 * error * (1 - size.square())).cast<float>();
    affinity.col(tag) = (size > least && sure > kLeastAffinity)
                            .select(sure.max(affinity.col(tag).array()), affinity.col(tag));
    affinity.row(tag) = affinity.col(tag).transpose().eval();
  }
}

}  // namespace

// Noise hides slow relations from row to row, and longer means show them. But in long means, units with
// nothing else in common also share the weather. So each tag uses the fastest scales that give it relatives.
Affinity affinity_of(const Sketch& sketch, Index tags, std::size_t threads) {
  Affinity affinity{Eigen::MatrixXf::Zero(tags, tags), Eigen::MatrixXf::Zero(tags, tags)};
  for (std::size_t scale = 0; scale < sketch.scales(); ++scale) {
    const Innovations innovations = innovations_of(sketch.rows(scale), sketch.step(scale), threads);
    if (innovations.rows < kLeastIndependentRows) continue;
    Matrix correlations = gram(innovations.columns);
    add_scale(correlations, innovations.rows, scale == 0, affinity.whole);
    remove_shared_causes(correlations, innovations.rows);
    add_scale(correlations, innovations.rows, scale == 0, affinity.own);
  }
  return affinity;
}

}  // namespace eigenwatch
