#include "core/residual/views.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/linalg/decompose.h"
#include "core/linalg/low_rank.h"
#include "core/parallel.h"
#include "core/tuning.h"

namespace eigenwatch {
namespace {

// Keeps squares and sums finite in single precision.
constexpr double kLargestStandardized = 1e6;

// Slow averages give few independent rows, so the trend's relations are mixed with the level's until there
// are many more such rows than sensors.
double level_share_of_trend(double rows, Index sensors) {
  return std::min(
      tuning::kSlowRowsPerSensor * static_cast<double>(sensors + 10) / std::max(rows * kSlowWeight, 1.0),
      1.0);
}

constexpr double kVarianceKept = kSlowWeight / (2 - kSlowWeight);  // of white noise, by a slow average

Vector gain_of(const Vector& unit) { return (unit.array() > 0).select(unit.cwiseInverse(), 0.0); }

Vector lacking_variance(const Relationships& relationships) {
  const Vector spread = relationships.factors[kLevel].deviation().cwiseProduct(gain_of(relationships.unit));
  return (tuning::kFlatVariance - spread.array().square()).max(0.0);
}

// A view's covariance is rootᵀ·root, and `extra` on the diagonal.
struct Covariance {
  Matrix root;
  Vector extra;
};

Covariance covariance_of(const Relationships& relationships, View view) {
  const auto& [level, change, trend] = relationships.factors;
  const Vector gain = gain_of(relationships.unit);
  const Index related = (gain.array() > 0).count();
  Matrix level_root = level.covariance_root(gain);
  const Vector lacking = lacking_variance(relationships);
  if (view == kChange) {
    Matrix root = change.covariance_root(gain);
    Vector extra = lacking.array() + tuning::kLeastVariance +
                   ridge(change.rows, related) * root.colwise().squaredNorm().transpose().array();
    return {std::move(root), std::move(extra)};
  }
  Covariance result{level_root, lacking.array() + ridge(level.rows, related)};
  double allowance_share = 1;
  if (view == kTrend) {
    const double share = level_share_of_trend(trend.rows, related);
    result = {std::sqrt(1 - share) * trend.covariance_root(gain), kVarianceKept * result.extra};
    fold_triangle(result.root, std::sqrt(share * kVarianceKept) * level_root);
    allowance_share = 1 - share + share * kVarianceKept;
  }
  result.extra += allowance_share * relationships.drift_allowance;
  return result;
}

}  // namespace

bool has_own_trend(const Relationships& relationships) {
  return level_share_of_trend(relationships.factors[kTrend].rows, (relationships.unit.array() > 0).count()) <
         1;
}

std::array<Index, kViews> sufficient_ranks(const Relationships& relationships, double calibration_rows,
                                           std::size_t threads) {
  std::array<Index, kViews> ranks{};
  // The trend view has too few independent rows to choose a rank.
  for_each_index(relationships.unit.size() < kLeastWideSensors ? 0 : std::size_t{kTrend}, threads,
                 [&](std::size_t view) {
                   auto [root, extra] = covariance_of(relationships, static_cast<View>(view));
                   fold_triangle(root, extra.cwiseSqrt().asDiagonal());
                   ranks[view] = sufficient_rank(root, relationships.factors[view].rows, calibration_rows);
                 });
  return ranks;
}

Views::Views(const Relationships& relationships)
    : mean(relationships.factors[kLevel].mean()),
      unit(relationships.unit),
      gain(gain_of(unit)),
      lacking(lacking_variance(relationships)),
      related((unit.array() > 0).count()) {
  for (const View view : {kLevel, kChange, kTrend}) {
    if (view == kTrend && !has_own_trend(relationships)) {
      trend_gain = static_cast<float>(1 / kVarianceKept);
      precision[kTrend].diagonal = precision[kLevel].diagonal;
      for (float& entry : precision[kTrend].diagonal) entry *= trend_gain;
    } else {
      auto [root, extra] = covariance_of(relationships, view);
      precision[view] = Precision(std::move(root), extra, relationships.ranks[view]);
    }
  }
  const Factor& change = relationships.factors[kChange];
  for (const auto& weights : relationships.lag_weights.colwise()) {
    const Floats padded = to_floats(weights, 0);
    lag_weights.insert(lag_weights.end(), padded.begin(), padded.end());
  }
  // The change factor holds x − Σ w·(past x), so the mean that the lags are measured from comes off here.
  const Vector kept = 1 - relationships.lag_weights.rowwise().sum().array();
  change_mean = to_floats((change.mean() - kept.cwiseProduct(mean)).cwiseProduct(gain), 0);
}

void Views::standardize(std::span<const double> sample, float* standardized) const {
  kernels::standardize(size(), sample.data(), mean.data(), gain.data(), kLargestStandardized, standardized);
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
      changes_(views.width()),
      level_(views.precision[kLevel]),
      change_(views.precision[kChange]) {
  if (views.trend_gain == 0) {
    trend_.emplace(views.precision[kTrend]);
  } else {
    scaled_.resize(views.width());
  }
}

ViewResiduals ViewSolver::solve(const float* standardized, const SensorSet& excluded, Floats& lags) {
  kernels::advance_lags(views_->width(), standardized, views_->change_mean.data(), views_->lag_weights.data(),
                        lags.data(), changes_.data());
  Index known = 0;
  while (known < views_->gain.size() && (views_->gain[known] == 0 || std::isnan(changes_[known]))) ++known;
  ViewResiduals result{level_.solve(standardized, excluded),
                       known < views_->gain.size() ? change_.solve(changes_.data(), excluded) : Residuals(),
                       trend_ ? trend_->solve(standardized, excluded) : Residuals()};
  if (trend_) return result;
  const float stretch = std::sqrt(views_->trend_gain);
  std::transform(result[kLevel].standardized, result[kLevel].standardized + scaled_.size(), scaled_.begin(),
                 [stretch](float residual) { return stretch * residual; });
  result[kTrend] = {scaled_.data(), result[kLevel].lost, views_->trend_gain * result[kLevel].distance,
                    result[kLevel].untrusted};
  return result;
}

}  // namespace eigenwatch
