#include "core/train/tail_model.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/linalg/distributions.h"
#include "core/statistics.h"
#include "core/train/training_set.h"
#include "core/tuning.h"

namespace eigenwatch {
namespace {

constexpr Index kVarianceBlocks = 16;

// The limit of a normal variable whose variance is known only from these deviations. How much that
// variance differs from block to block says how little it is known: few degrees of freedom for a
// statistic that is slow or comes in bursts, and so a wider Student limit.
double bulk_limit(const std::vector<float>& deviations, const Target& target) {
  const Eigen::ArrayXd squares =
      Eigen::Map<const Eigen::ArrayXf>(deviations.data(), std::ssize(deviations)).cast<double>().square();
  const double variance = squares.mean();
  if (variance == 0) return 0;
  const std::vector<Span> blocks = split_evenly(squares.size(), std::min(kVarianceBlocks, squares.size()));
  double scatter = 1e-9;
  for (const Span& block : blocks) {
    scatter += square(squares.segment(block.first, block.count).mean() / variance - 1) /
               static_cast<double>(blocks.size());
  }
  const double independent = static_cast<double>(squares.size()) * target.weight * tuning::kIndependence;
  const double freedom = std::min(2 * static_cast<double>(blocks.size() - 1) / scatter, independent);
  // A statistic that is mostly idle, like the change in an analyser's sampled reading, is judged by its
  // variance when it does move.
  const double idleness =
      std::clamp(squares.square().mean() / (3 * square(variance)), 1.0, tuning::kMostIdleness);
  return std::sqrt(variance * idleness) *
         student_limit(target.rate, std::max(freedom, tuning::kLeastFreedom));
}

// A generalized Pareto tail fitted to the largest values by their moments, for statistics with heavier
// tails than the normal. It is never lighter than an exponential, and heavier only on enough evidence.
double tail_limit(std::vector<float> values, double rate) {
  constexpr double kTailShare = 0.02;
  constexpr double kHeaviest = 0.2;
  constexpr double kValuesForHalfWeight = 30;
  const double share =
      std::min(std::max({kTailShare, 10 / static_cast<double>(values.size()), 2 * rate}), 0.5);
  const double threshold = quantile(values, 1 - share);
  std::erase_if(values, [&](float value) { return value < threshold; });
  const Eigen::ArrayXd excess =
      Eigen::Map<const Eigen::ArrayXf>(values.data(), std::ssize(values)).cast<double>() - threshold;
  const double mean = excess.mean();
  if (mean == 0) return threshold;
  const auto count = static_cast<double>(excess.size());
  const double measured = (1 - square(mean) / ((excess - mean).square().mean() + 1e-30)) / 2;
  const double shape = std::clamp(measured * count / (count + kValuesForHalfWeight), 1e-6, kHeaviest);
  return threshold + mean * (1 - shape) * std::expm1(shape * std::log(share / rate)) / shape;
}

}  // namespace

double two_sided_limit(std::vector<float> values, const Target& target, double least_spread,
                       double extra_variance) {
  const double rate = target.rate;
  const double normal = normal_limit(rate / 2);
  double limit = least_spread * normal;
  if (values.size() > 1) {
    limit = std::max(limit, bulk_limit(values, {rate / 2, target.weight}));
    for (float& value : values) value = std::abs(value);
    limit = std::max(limit, tail_limit(std::move(values), rate));
  }
  return std::sqrt(square(limit) + extra_variance * square(normal));
}

double tail_spread(std::vector<float>& sizes) {
  const double rms =
      Eigen::Map<Eigen::VectorXf>(sizes.data(), std::ssize(sizes)).norm() / std::sqrt(sizes.size());
  return std::max(rms, quantile(sizes, tuning::kTailShare) / tuning::kTailOfNormal);
}

double upper_limit(std::vector<float> values, const Target& target) {
  if (values.size() < 2) return 0;
  // Wilson and Hilferty: the cube root of a sum of squares is nearly normal.
  std::vector<float> roots(values.size());
  std::ranges::transform(values, roots.begin(), [](float value) { return std::cbrt(value); });
  const double mean = std::accumulate(roots.begin(), roots.end(), 0.0) / static_cast<double>(roots.size());
  for (float& root : roots) root -= static_cast<float>(mean);
  return std::max(std::pow(mean + bulk_limit(roots, target), 3), tail_limit(std::move(values), target.rate));
}

}  // namespace eigenwatch
