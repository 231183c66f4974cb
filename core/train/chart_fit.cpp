#include "core/train/chart_fit.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "core/linalg/low_rank.h"
#include "core/parallel.h"
#include "core/residual/chart_models.h"
#include "core/residual/window_filter.h"
#include "core/statistics.h"
#include "core/train/folds.h"
#include "core/train/regions.h"
#include "core/train/tail_model.h"
#include "core/tuning.h"

namespace eigenwatch {
namespace {

constexpr Index kFolds = 4;
constexpr Index kLeastWindows = 2 * kFolds;
constexpr Index kMostWindows = 4096;  // more add time and no precision
constexpr Index kMostWideWindows = 512;

// A chart's windows over the training rows, standardized.
struct Windows {
  FloatRows vectors;
  double independent = 0;
};

// The windows of the rows that are `members`, or of all.
Windows windows_of(const ChartInputs& inputs, const FloatRows& rows, ChartWindow window,
                   const std::vector<bool>* members = nullptr) {
  const Index count = members != nullptr ? std::ranges::count(*members, true) : rows.rows();
  const Index most = inputs.set.columns() < kLeastWideSensors ? kMostWindows : kMostWideWindows;
  const Index stride = 1 + count / window.block / most;
  const Duration period = inputs.period > Duration::zero() ? inputs.period : std::chrono::seconds(1);
  const double longest_pause =
      window.span() * (window.block >= usual_window(Chart::kDrift).block ? 2 * inputs.thinning : 1);
  WindowFilter filter(window, rows.cols());
  FloatRows vectors(count / window.block / stride + 1, rows.cols());
  Index taken = 0;
  Index seen = 0;
  for (Index row = 0; row < rows.rows(); ++row) {
    if (row > 0 && !inputs.set.follows[row] &&
        to_seconds(elapsed(inputs.set.times[row - 1], inputs.set.times[row])) >
            longest_pause * to_seconds(period))
      filter.restart();
    if (members != nullptr && !(*members)[row]) continue;
    if (filter.add(rows.row(row).data(), 1, row) && filter.is_full() && seen++ % stride == 0)
      filter.compare(vectors.row(taken++).data());
  }
  return {vectors.topRows(taken),
          std::min(static_cast<double>(seen) / window.recent, static_cast<double>(taken))};
}

// Windows of whole days cancel the daily cycle, so the nearest such is taken where there is one.
int block_for(Chart chart, const ChartInputs& inputs) {
  const ChartWindow usual = usual_window(chart);
  if (chart == Chart::kDrift || chart == Chart::kLongLevel)
    return usual.block *
           static_cast<int>(std::bit_floor(static_cast<unsigned>(std::clamp(inputs.thinning, 1.0, 1024.0))));
  if ((chart != Chart::kRamp && chart != Chart::kLevel) || inputs.period == Duration::zero())
    return usual.block;
  for (int away = 0; away <= usual.block / 2; away += 2) {
    for (const int block : {usual.block + away, usual.block - away}) {
      if (block >= usual.block * 3 / 4 &&
          (block * usual.recent * inputs.period) % std::chrono::days(1) == Duration::zero())
        return block;
    }
  }
  return usual.block;
}

// A window that is too long for these rows is shortened, and its changes are scaled up.
Windows training_windows(const ChartInputs& inputs, const FloatRows& rows, const ChartFit& fit) {
  ChartWindow window = fit.window();
  if (fit.chart == Chart::kDrift || fit.chart == Chart::kLongLevel)
    window.block = std::max(static_cast<int>(window.block / inputs.thinning), usual_window(fit.chart).block);
  const int whole = window.block;
  window.block = static_cast<int>(std::clamp<Index>(rows.rows() * 2 / 5 / window.blocks(), 1, whole));
  Windows result = windows_of(inputs, rows, window);
  // Short stretches between long pauses hold few whole windows.
  while (window.block > 1 && result.independent < tuning::kLeastWindows) {
    window.block = window.block * 2 / 3;
    result = windows_of(inputs, rows, window);
  }
  if (is_difference(fit.chart))
    result.vectors *=
        static_cast<float>(std::pow(static_cast<double>(whole) / window.block, tuning::kExtrapolationPower));
  return result;
}

// The windows are cut into stretches in time order, which the folds take in turn.
std::vector<Index> fold_members(const Windows& windows, Index fold) {
  const Index count = windows.vectors.rows();
  const Index stretches =
      kFolds * std::clamp<Index>(std::lround(windows.independent / kFolds / tuning::kWindowsPerStretch), 1,
                                 tuning::kMostTurns);
  std::vector<Index> rows;
  for (Index row = 0; row < count; ++row) {
    if (row * stretches / count % kFolds == fold) rows.push_back(row);
  }
  return rows;
}

// Each fold's windows as a factor in the sensors' own units, weighted by how many of them are independent.
std::vector<Factor> fold_factors(const Windows& windows, Chart chart, const Views& views) {
  Rows values = windows.vectors.leftCols(views.mean.size()).cast<double>() * views.unit.asDiagonal();
  if (!is_difference(chart)) values.rowwise() += views.mean.transpose();
  std::vector<Factor> factors;
  for (Index fold = 0; fold < kFolds; ++fold) {
    factors.emplace_back(values.cols()).add(Rows(values(fold_members(windows, fold), Eigen::all)));
    factors.back().forget(windows.independent / static_cast<double>(values.rows()));
  }
  return factors;
}

// Sets the spreads from each window's residuals under the models that did not see its fold.
void calibrate(const Windows& windows, const std::vector<const ChartModel*>& held_out, const Views& views,
               ChartFit& fit) {
  const Index sensors = views.mean.size();
  Eigen::MatrixXf residuals(windows.vectors.rows(), sensors);
  Eigen::VectorXf distances(residuals.rows());
  Floats centred(views.width());
  for (Index f = 0; f < kFolds; ++f) {
    Reconstruction solver(*held_out[f]->precision);
    for (const Index row : fold_members(windows, f)) {
      const float* vector = windows.vectors.row(row).data();
      std::transform(vector, vector + centred.size(), held_out[f]->centre.begin(), centred.begin(),
                     std::minus());
      const Residuals solved = solver.solve(centred.data(), {});
      residuals.row(row) = Eigen::Map<const Eigen::RowVectorXf>(solved.standardized, sensors);
      distances[row] = solved.distance;
    }
  }
  const bool is_own = fit.factor.columns() > 0;
  const ChartWindow window = fit.window();
  const double white =
      1.0 / window.recent_samples() + (window.earlier > 0 ? 1.0 / (window.earlier * window.block) : 0);
  fit.distance = is_own ? 1 : std::max(distances.mean() / static_cast<double>(views.related), white);
  const double least = is_own ? tuning::kLeastSpread : std::sqrt(white);

  fit.windows = windows.independent;
  fit.spread.resize(sensors);
  std::vector<float> sizes(residuals.rows());
  for (Index sensor = 0; sensor < sensors; ++sensor) {
    for (Index row = 0; row < residuals.rows(); ++row) {
      const float residual = residuals(row, sensor);
      sizes[row] = std::abs(residual) /
                   student_scale((distances[row] - residual * residual) / static_cast<float>(fit.distance),
                                 views.related - 1);
    }
    const double rms =
        Eigen::Map<Eigen::VectorXf>(sizes.data(), std::ssize(sizes)).norm() / std::sqrt(sizes.size());
    // Long windows are too few to show a tail.
    fit.spread[sensor] = std::max(window.block <= 4 ? tail_spread(sizes) : rms, least);
  }
  if (!is_own) return;
  const Eigen::ArrayXd logs = fit.spread.array().log();
  const double common = (views.unit.array() > 0).select(logs, 0.0).sum() / static_cast<double>(views.related);
  const double own = is_difference(fit.chart) ? fit.windows / (fit.windows + tuning::kWindowsForOwnSpread)
                                              : tuning::kOwnSpread;
  fit.spread = (own * logs + (1 - own) * common).exp();
}

// The charts to fit, each with the prior's rows if there is one.
std::vector<ChartFit> plan(const ChartInputs& inputs) {
  std::vector<ChartFit> fits = inputs.prior != nullptr ? inputs.prior->charts : borrowed_charts(inputs.mode);
  for (ChartFit& fit : fits) {
    if (fit.windows == 0) fit.block = block_for(fit.chart, inputs);
    fit.windows *= 1 - inputs.options.forget;
    fit.factor.forget(1 - inputs.options.forget);
    fit.region.forget(1 - inputs.options.forget);
  }
  if (fits.back().chart == Chart::kLevel &&
      inputs.set.rows() >= tuning::kLongLevelWindows * usual_window(Chart::kLongLevel).recent_samples())
    fits.push_back({.chart = Chart::kLongLevel,
                    .block = block_for(Chart::kLongLevel, inputs),
                    .spread = fits.back().spread});
  return fits;
}

}  // namespace

std::vector<ChartFit> borrowed_charts(const Mode& mode) {
  std::vector<ChartFit> fits;
  for (const Chart chart : {Chart::kShift, Chart::kRamp, Chart::kDrift, Chart::kInstant, Chart::kLevel}) {
    const ChartWindow window = usual_window(chart);
    Vector variance(mode.relationships.unit.size());
    for (Index i = 0; i < variance.size(); ++i) {
      const auto& [error, memory, persistence] =
          std::tie(mode.profiles[i].error, mode.profiles[i].memory, mode.profiles[i].persistence);
      const double kept =
          std::min(std::max((1 + memory) / (1 - memory) / window.recent_samples(), persistence), 1.0);
      // The quickest changes of a slow residual are small.
      const double changed = is_difference(chart) ? 2 * std::min((1 - memory) * window.lag(), 1.0) : 1;
      variance[i] = square(std::max(error, 1.0)) * kept * changed;
    }
    if (fallback_view(chart, has_own_trend(mode.relationships)) == kTrend)
      variance = (mode.limits.sensor[kCreepChannel].bound / tuning::kCreepLimit).cwiseAbs2();
    fits.push_back(
        {.chart = chart, .block = window.block, .spread = variance.cwiseSqrt(), .distance = variance.mean()});
  }
  return fits;
}

std::vector<ChartFit> fit_charts(const ChartInputs& inputs) {
  const Views& views = inputs.views;
  FloatRows rows = FloatRows::Zero(inputs.set.rows(), static_cast<Index>(views.width()));
  for (Index row = 0; row < rows.rows(); ++row)
    views.standardize({inputs.complete.row(row).data(), views.size()}, rows.row(row).data());

  std::vector<ChartFit> fits = plan(inputs);
  const std::vector<ChartFit> old = fits;
  const std::vector<std::vector<bool>> members =
      fit_regions(inputs.complete, rows, views, inputs.prior == nullptr, fits);
  const std::size_t first_local = fits.size() - members.size();
  const bool is_wide = inputs.set.columns() >= kLeastWideSensors;
  std::vector<Windows> windows(fits.size());
  std::vector<std::vector<ChartFit>> held_out(kFolds, fits);
  for_each_index(fits.size(), inputs.options.threads, [&](std::size_t c) {
    ChartFit& fit = fits[c];
    windows[c] = c < first_local ? training_windows(inputs, rows, fit)
                                 : windows_of(inputs, rows, fit.window(), &members[c - first_local]);
    if (windows[c].vectors.rows() < kLeastWindows || is_wide) return;
    if (fit.factor.columns() == 0) {
      // Spreads measured under borrowed relations do not apply to the chart's own relations.
      fit.windows = 0;
      fit.factor = Factor(inputs.set.columns());
    }
    const std::vector<Factor> folds = fold_factors(windows[c], fit.chart, views);
    for (Index f = 0; f < kFolds; ++f) {
      held_out[f][c].factor = fit.factor;
      for (Index other = 0; other < kFolds; ++other) {
        if (other != f) held_out[f][c].factor.merge(folds[other]);
      }
    }
    for (const Factor& fold : folds) fit.factor.merge(fold);
  });

  std::vector<std::vector<ChartModel>> models(kFolds);
  for_each_index(kFolds, inputs.options.threads,
                 [&](std::size_t f) { models[f] = chart_models(held_out[f], views, inputs.period); });
  for_each_index(fits.size(), inputs.options.threads, [&](std::size_t c) {
    if (windows[c].vectors.rows() < kLeastWindows) return;
    ChartFit& fit = fits[c];
    const double old_windows = fit.windows;
    std::vector<const ChartModel*> of_folds;
    for (const std::vector<ChartModel>& fold : models) of_folds.push_back(&fold[c]);
    calibrate(windows[c], of_folds, views, fit);
    if (fit.factor.columns() == 0) {
      // Borrowed relations have seen these rows, and fit new ones worse.
      for (Index i = 0; i < fit.spread.size(); ++i)
        fit.spread[i] *= std::max(inputs.mode.profiles[i].error, 1.0);
    }
    if (old_windows == 0) return;
    const double share = old_windows / (old_windows + fit.windows);
    fit.spread = (share * old[c].spread.cwiseAbs2() + (1 - share) * fit.spread.cwiseAbs2()).cwiseSqrt();
    fit.distance = share * old[c].distance + (1 - share) * fit.distance;
    fit.windows += old_windows;
  });
  return fits;
}

}  // namespace eigenwatch
