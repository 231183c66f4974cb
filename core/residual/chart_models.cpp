#include "core/residual/chart_models.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/linalg/decompose.h"
#include "core/linalg/distributions.h"
#include "core/tuning.h"

namespace eigenwatch {
namespace {

void set_limit(const ChartFit& fit, std::size_t sensors, Duration period, ChartModel& model) {
  using namespace tuning;
  const double least =
      std::array{kShiftLimit, kRampLimit, kDriftLimit, kInstantLimit, kLevelLimit, kLevelLimit, kLocalLimit}
          .at(static_cast<std::size_t>(fit.chart));
  // Each window of each sensor is a chance for noise alone to pass the limit, on either side.
  const double windows = to_seconds(std::chrono::years(1)) / fit.block /
                         to_seconds(period > Duration::zero() ? period : std::chrono::hours(1));
  const double chance = std::min(kChanceWarnings / (2 * windows * static_cast<double>(sensors)), 0.5);
  const double limit = std::max(least, normal_limit(chance));
  model.limit = static_cast<float>(limit * (fit.windows > 0 ? 1 + kFewWindows / fit.windows : 1));
  model.ageing_share = static_cast<float>(least / limit);
}

// The next finer chart, whose relations this one mixes in while it has few windows of its own.
std::optional<Chart> finer_than(Chart chart) {
  if (chart == Chart::kShift || chart == Chart::kInstant) return std::nullopt;
  return chart == Chart::kLocal ? Chart::kLevel : static_cast<Chart>(static_cast<int>(chart) - 1);
}

Floats standardized_mean(const Factor& factor, const Views& views) {
  return to_floats((factor.mean() - views.mean).cwiseProduct(views.gain), 0);
}

Precision with_ridge(const Matrix& root, const Views& views) {
  return {root, tuning::kChartRidge * root.colwise().squaredNorm().transpose().array() +
                    views.lacking.array() + tuning::kLeastVariance};
}

void mix_in(Matrix& root, const Matrix& other, double share) {
  root *= std::sqrt(1 - share);
  fold_triangle(root, std::sqrt(share) * other);
}

Matrix covariance_root(const ChartFit& fit, const Views& views, const Matrix* finer) {
  Matrix root = fit.factor.covariance_root(views.gain);
  // Differences are measured from zero: a trend in training need not go on.
  if (is_difference(fit.chart)) fold_rows(root, fit.factor.mean().cwiseProduct(views.gain).transpose());
  if (finer == nullptr) return root;
  const double needed = tuning::kWindowsPerSensor * static_cast<double>(views.related);
  const double share = needed / (needed + fit.factor.rows);
  if (fit.chart == Chart::kLocal) {
    mix_in(root, fit.region.covariance_root(views.gain), share);
    fold_triangle(root, std::sqrt(tuning::kRegionFloor) * *finer);
  } else {
    mix_in(root, *finer, share);
  }
  return root;
}

}  // namespace

Region::Region(const Factor& rows, const Views& views)
    : centre(standardized_mean(rows, views)),
      precision(rows.covariance_root(views.gain), views.lacking.array() + tuning::kChartRidge),
      penalty(static_cast<float>(precision.log_volume - 2 * std::log(std::max(rows.rows, 1.0)))) {}

RegionFinder::RegionFinder(std::vector<const Region*> regions) : regions_(std::move(regions)) {
  for (const Region* region : regions_) solvers_.emplace_back(region->precision);
}

std::size_t RegionFinder::find(const float* standardized, const SensorSet& excluded) {
  std::size_t best = 0;
  float least = HUGE_VALF;
  for (std::size_t r = 0; r < regions_.size(); ++r) {
    const Region& region = *regions_[r];
    centred_.resize(region.centre.size());
    std::transform(standardized, standardized + centred_.size(), region.centre.begin(), centred_.begin(),
                   std::minus());
    const Residuals residuals = solvers_[r].solve(centred_.data(), excluded);
    const float worst = worst_square(residuals, region.precision.size, excluded);
    const float distance =
        std::max(residuals.distance - std::max(worst - tuning::kRegionMostFromOne, 0.0F), 0.0F);
    // Minus twice the log-likelihood under a Student distribution.
    const float misfit = (static_cast<float>(region.precision.size) + tuning::kRegionFreedom) *
                             std::log1p(distance / tuning::kRegionFreedom) +
                         region.penalty;
    if (misfit < least) std::tie(best, least) = std::pair(r, misfit);
  }
  return best;
}

std::vector<ChartModel> chart_models(std::span<const ChartFit> fits, const Views& views, Duration period) {
  std::vector<ChartModel> models;
  std::map<Chart, Matrix> roots;
  for (const ChartFit& fit : fits) {
    ChartModel& model = models.emplace_back(
        ChartModel{.chart = fit.chart,
                   .window = fit.window(),
                   .precision = &views.precision[fallback_view(fit.chart, views.trend_gain == 0)],
                   .centre = Floats(views.width()),
                   .spread = to_floats(fit.spread, 1),
                   .per_distance = static_cast<float>(1 / fit.distance)});
    set_limit(fit, views.related, period, model);
    if (fit.factor.columns() == 0) continue;
    const auto finer = finer_than(fit.chart) ? roots.find(*finer_than(fit.chart)) : roots.end();
    Matrix root = covariance_root(fit, views, finer == roots.end() ? nullptr : &finer->second);
    model.own_precision = std::make_unique<Precision>(with_ridge(root, views));
    model.precision = model.own_precision.get();
    if (!is_difference(fit.chart)) model.centre = standardized_mean(fit.factor, views);
    if (fit.chart == Chart::kLocal) model.region = std::make_unique<Region>(fit.region, views);
    roots[fit.chart] = std::move(root);
  }
  return models;
}

void student_sizes(const Residuals& residuals, const Views& views, float* out) {
  const auto freedom = static_cast<float>(tuning::kStudentFreedom);
  const auto others = static_cast<float>(views.related - std::min(residuals.untrusted + 1, views.related));
  kernels::scaled_sizes(views.width(), residuals.standardized, freedom + residuals.distance, freedom + others,
                        out);
}

float student_scale(float others_distance, std::size_t others) {
  const auto freedom = static_cast<float>(tuning::kStudentFreedom);
  const float scale =
      std::sqrt((freedom + std::max(others_distance, 0.0F)) / (freedom + static_cast<float>(others)));
  return std::max(scale, static_cast<float>(tuning::kLeastScale));
}

}  // namespace eigenwatch
