#include "core/train/mode_fit.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <tuple>

#include "core/linalg/decompose.h"
#include "core/parallel.h"
#include "core/reading.h"
#include "core/statistics.h"
#include "core/train/calibration.h"
#include "core/train/chart_fit.h"
#include "core/train/drift_allowance.h"
#include "core/train/folds.h"
#include "core/train/imputation.h"
#include "core/train/pca_fit.h"
#include "core/train/sensor_profile.h"
#include "core/tuning.h"

namespace eigenwatch {
namespace {

constexpr auto kPast = static_cast<Index>(kLags);

bool has_past(const TrainingSet& set, Index row) {
  return row >= kPast &&
         std::all_of(set.follows.begin() + row - kPast + 1, set.follows.begin() + row + 1, std::identity());
}

// Each sensor's regression on its own past. Other sensors' pasts add little, and cost the square.
Matrix fit_lag_weights(const TrainingSet& set, const Vector& unit, const Vector& allowance,
                       std::size_t threads) {
  Matrix weights = Matrix::Zero(set.columns(), kPast);
  for_each_index(set.columns(), threads, [&](Index sensor) {
    Rows lagged(set.rows(), kPast + 1);
    Index count = 0;
    for (Index row = 0; row < set.rows() && unit[sensor] > 0; ++row) {
      if (!has_past(set, row)) continue;
      for (Index lag = 1; lag <= kPast; ++lag) lagged(count, lag - 1) = set.values(row - lag, sensor);
      lagged(count, kPast) = set.values(row, sensor);
      if (!lagged.row(count).hasNaN()) ++count;
    }
    if (count < 10) return;
    Factor factor(kPast + 1);
    factor.add(lagged.topRows(count));
    // The prediction must hold wherever the sensor may wander to, which moves past and present alike.
    fold_rows(factor.root, Matrix::Constant(1, kPast + 1,
                                            unit[sensor] * std::sqrt(tuning::kAllowanceWeight *
                                                                     allowance[sensor] * factor.rows)));
    const auto past = factor.root.topLeftCorner(kPast, kPast);
    if (past.diagonal().cwiseAbs().minCoeff() < 1e-6 * unit[sensor]) return;
    weights.row(sensor) = past.triangularView<Eigen::Upper>().solve(factor.root.col(kPast).head(kPast));
  });
  return weights;
}

// Each reading less its prediction from its own past, for the rows that have a past, and those rows' blocks.
std::pair<Rows, std::vector<Span>> changes(const TrainingSet& set, const Matrix& weights,
                                           const std::vector<Span>& blocks) {
  Rows result(set.rows(), set.columns());
  std::vector<Span> parts;
  Index count = 0;
  for (const Span& block : blocks) {
    parts.push_back({count, 0});
    for (Index row = block.first; row < block.end(); ++row) {
      if (!has_past(set, row)) continue;
      result.row(count) = set.values.row(row);
      for (Index lag = 1; lag <= kPast; ++lag) {
        result.row(count) -= set.values.row(row - lag).cwiseProduct(weights.col(lag - 1).transpose());
      }
      ++count;
      ++parts.back().count;
    }
  }
  result.conservativeResize(count, Eigen::NoChange);
  return {completed(std::move(result)), parts};
}

Rows slow_averages(Rows rows) {
  const Eigen::RowVectorXd origin = rows.row(0);
  rows.rowwise() -= origin;
  Eigen::RowVectorXd average = rows.colwise().mean();
  for (auto row : rows.rowwise()) {
    average += kSlowWeight * (row - average);
    row = origin + average;
  }
  return rows;
}

// Limits rest on the old and the new rows in proportion to their numbers.
void blend(const Mode& prior, double prior_share, Mode& mode) {
  const auto mix = [&](auto& fresh, const auto& old) {
    fresh = (1 - prior_share) * fresh + prior_share * old;
  };
  const auto mix_channel = [&](ChannelLimits& fresh, const ChannelLimits& old) {
    mix(fresh.centre, old.centre);
    mix(fresh.bound, old.bound);
  };
  for (std::size_t view = 0; view < kViews; ++view) {
    mix(mode.limits.clip[view], prior.limits.clip[view]);
    mix(mode.limits.distance_clip[view], prior.limits.distance_clip[view]);
  }
  for (std::size_t c = 0; c < kSensorChannels.size(); ++c)
    mix_channel(mode.limits.sensor[c], prior.limits.sensor[c]);
  mix_channel(mode.limits.asset, prior.limits.asset);
  for (std::size_t sensor = 0; sensor < mode.profiles.size(); ++sensor) {
    SensorProfile& fresh = mode.profiles[sensor];
    const SensorProfile& old = prior.profiles[sensor];
    mix(fresh.error, old.error);
    mix(fresh.jump, old.jump);
    mix(fresh.jitter, old.jitter);
    mix(fresh.most_jitter, old.most_jitter);
    mix(fresh.memory, old.memory);
    mix(fresh.persistence, old.persistence);
    fresh.still_limit = std::max(fresh.still_limit, old.still_limit);
    if (old.still_limit == 0) fresh.still_limit = 0;
    if (old.rests_at) fresh.rests_at = old.rests_at;
    fresh.stepwise = old.stepwise;
  }
}

}  // namespace

Mode fit_mode(const ModeInputs& inputs) {
  const auto& [set, sensors, unit, options, period, thinning, all_rows, prior] = inputs;
  const Rows filled = set.values.hasNaN() ? completed(set.values) : Rows();
  const Rows& levels = filled.size() > 0 ? filled : set.values;
  const std::vector<Span> blocks = fold_blocks(set.rows(), set.columns());

  Mode mode;
  Relationships& relationships = mode.relationships;
  relationships.unit = unit;
  relationships.drift_allowance = drift_allowance(levels, unit);
  relationships.factors.fill(Factor(set.columns()));
  double prior_share = 0;
  if (prior == nullptr) {
    relationships.lag_weights = fit_lag_weights(set, unit, relationships.drift_allowance, options.threads);
  } else {
    relationships.lag_weights = prior->relationships.lag_weights;
    relationships.factors = prior->relationships.factors;
    for (Factor& factor : relationships.factors) factor.forget(1 - options.forget);
    const double old_rows = relationships.factors[kLevel].rows;
    prior_share =
        old_rows / (old_rows + (all_rows != nullptr ? all_rows->rows : static_cast<double>(set.rows())));
    relationships.drift_allowance +=
        prior_share * (prior->relationships.drift_allowance - relationships.drift_allowance);
  }

  std::array<std::optional<Folds>, kViews> folds;
  const auto fold = [&, threads = options.threads](View view, const Rows& rows,
                                                   const std::vector<Span>& parts) {
    folds[view].emplace(rows, parts, relationships.factors[view], threads);
  };
  fold(kLevel, levels, blocks);
  fold(kTrend, slow_averages(levels), blocks);
  std::apply(std::bind_front(fold, kChange), changes(set, relationships.lag_weights, blocks));
  if (all_rows != nullptr) relationships.factors[kLevel].merge(*all_rows);
  for (std::size_t view = all_rows != nullptr ? kLevel + 1 : kLevel; view < kViews; ++view) {
    relationships.factors[view] = folds[view]->all();
  }
  fit_components(levels, blocks, *folds[kLevel], options, mode);
  relationships.ranks = sufficient_ranks(relationships, static_cast<double>(set.rows()), options.threads);

  HeldOut held_out(set.rows(), set.columns());
  for_each_index(blocks.size(), options.threads, [&, &rows = set](std::size_t b) {
    Relationships rest{relationships.unit,
                       relationships.lag_weights,
                       relationships.drift_allowance,
                       {},
                       relationships.ranks};
    for (std::size_t view = 0; view < kViews; ++view) {
      // Weighted up to the whole, so that it gets the same ridge as the model that it stands in for.
      Factor& factor = rest.factors[view] = folds[view]->without(b, b);
      if (factor.rows > 0) factor.forget(relationships.factors[view].rows / factor.rows);
    }
    held_out.score(rows, blocks[b], Views(rest));
  });
  folds = {};
  const Views views(relationships);
  calibrate(held_out, set, blocks, views, checked_sensors(sensors), options, mode);
  const FloatRows jumps = held_out.student_sizes(kChange, views);
  const auto jumps_of = [&](Index sensor) {
    std::vector<float> series(jumps.col(sensor).begin(), jumps.col(sensor).end());
    std::erase(series, 0);
    return series;
  };
  mode.profiles.resize(set.columns());
  for_each_index(set.columns(), options.threads, [&, &rows = set](Index sensor) {
    mode.profiles[sensor] = profile_sensor(rows, sensor, held_out.series(kLevel, sensor), jumps_of(sensor));
  });
  if (prior != nullptr) blend(*prior, prior_share, mode);
  mode.charts = fit_charts({set, levels, mode, views, period, thinning, prior, options});
  return mode;
}

}  // namespace eigenwatch
