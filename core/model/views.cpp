#include "core/model/views.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/model/decompose.h"

namespace eigenwatch {
namespace {

// Single precision cannot follow a sensor more closely than this, in its unit squared.
constexpr double kLeastChangeVariance = 1e-6;

// A sensor that is left out, or flat in these rows, is given this much variance, in its unit squared.
constexpr double kLeastLevelVariance = 0.1;

// Keeps squares and sums finite in single precision.
constexpr double kLargestStandardized = 1e6;

constexpr double kSlowRowsPerSensor = 0.25;

// Slow averages give few independent rows, so the trend's relations lean on the level's until there are
// many more of them than sensors.
double level_share_of_trend(double rows, Index sensors) {
  return std::min(kSlowRowsPerSensor * static_cast<double>(sensors + 10) / std::max(rows * kSlowWeight, 1.0),
                  1.0);
}

}  // namespace

Views::Views(const Relationships& relationships)
    : mean(relationships.factors[kLevel].mean()),
      unit(relationships.unit),
      gain((unit.array() > 0).select(unit.cwiseInverse(), 0.0)) {
  const auto& [level, change, trend] = relationships.factors;
  const Index related = (unit.array() > 0).count();

  const Matrix level_root = level.covariance_root(gain);
  const Vector lacking =
      (kLeastLevelVariance - level_root.colwise().squaredNorm().transpose().array()).max(0.0);
  const Vector level_extra = lacking.array() + ridge(level.rows, related);
  const auto with_wander = [&](Matrix root, const Vector& extra, double share) {
    fold_rows(root, std::sqrt(share) * relationships.wander.together);
    return Precision(std::move(root), extra + share * relationships.wander.alone);
  };
  precision[kLevel] = with_wander(level_root, level_extra, 1);

  const Matrix change_root = change.covariance_root(gain);
  precision[kChange] = Precision(
      change_root, lacking.array() + kLeastChangeVariance +
                       ridge(change.rows, related) * change_root.colwise().squaredNorm().transpose().array());

  constexpr double kVarianceKept = kSlowWeight / (2 - kSlowWeight);  // of white noise, by a slow average
  const double share = level_share_of_trend(trend.rows, related);
  Matrix trend_root = std::sqrt(1 - share) * trend.covariance_root(gain);
  fold_triangle(trend_root, std::sqrt(share * kVarianceKept) * level_root);
  const double slow_share = 1 - share + share * kVarianceKept;
  precision[kTrend] = with_wander(trend_root, kVarianceKept * level_extra, slow_share);

  for (const auto& weights : relationships.lag_weights.colwise()) {
    const Floats padded = to_floats(weights, 0);
    lag_weights.insert(lag_weights.end(), padded.begin(), padded.end());
  }
  // The change factor holds x − Σ w·(past x), so the mean that the lags are measured from comes off here.
  const Vector kept = 1 - relationships.lag_weights.rowwise().sum().array();
  change_mean = to_floats((change.mean() - kept.cwiseProduct(mean)).cwiseProduct(gain), 0);
}

void Views::standardize(std::span<const double> sample, float* standardized) const {
  for (Index i = 0; i < mean.size(); ++i) {
    const double value =
        std::clamp((sample[i] - mean[i]) * gain[i], -kLargestStandardized, kLargestStandardized);
    standardized[i] = gain[i] > 0 ? static_cast<float>(value) : 0;
  }
}

Floats Views::unknown_lags() const {
  Floats lags(kLags * width());
  for (std::size_t at = 0; at < lags.size(); ++at) {
    const auto sensor = static_cast<Index>(at % width());
    if (sensor < gain.size() && gain[sensor] > 0) lags[at] = std::numeric_limits<float>::quiet_NaN();
  }
  return lags;
}

ViewSolver::ViewSolver(const Views& views)
    : views_(&views),
      change_(views.width()),
      reconstruction_{Reconstruction(views.precision[kLevel]), Reconstruction(views.precision[kChange]),
                      Reconstruction(views.precision[kTrend])} {}

ViewResiduals ViewSolver::solve(const float* standardized, const SensorSet& held, Floats& lags) {
  kernels::advance_lags(views_->width(), standardized, views_->change_mean.data(), views_->lag_weights.data(),
                        lags.data(), change_.data());
  bool any_change = false;
  for (Index i = 0; i < views_->gain.size() && !any_change; ++i) {
    any_change = views_->gain[i] > 0 && !std::isnan(change_[i]);
  }
  return {reconstruction_[kLevel].solve(standardized, held),
          any_change ? reconstruction_[kChange].solve(change_.data(), held) : Residuals{},
          reconstruction_[kTrend].solve(standardized, held)};
}

}  // namespace eigenwatch
