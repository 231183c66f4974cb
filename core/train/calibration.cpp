#include "core/train/calibration.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/linalg/distributions.h"
#include "core/parallel.h"
#include "core/residual/chart_models.h"
#include "core/statistics.h"
#include "core/train/tail_model.h"
#include "core/tuning.h"

namespace eigenwatch {
namespace {

constexpr float kUnknown = std::numeric_limits<float>::quiet_NaN();

double mean_of(const std::vector<float>& values, double fallback) {
  if (values.empty()) return fallback;
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

// The share of white noise's variance that a channel's average keeps.
double variance_kept(const Channel& channel) { return channel.weight / (2 - channel.weight); }

class Calibrator {
 public:
  Calibrator(const HeldOut& held_out, const Relationships& relationships, const Views& views,
             const Floats& counted, double rate, std::size_t threads)
      : held_out_(held_out),
        counted_(counted),
        sensors_(relationships.unit.size()),
        related_((relationships.unit.array() > 0).count()),
        sensor_rate_(rate * (1 - tuning::kAssetShare) /
                     static_cast<double>(kSensorChannels.size() * related_)),
        asset_rate_(rate * tuning::kAssetShare / kAssetChannels.size()),
        threads_(threads) {
    const Eigen::ArrayXd unpredicted = 1 - relationships.lag_weights.rowwise().sum().array();
    for (std::size_t view = 0; view < kViews; ++view) {
      const Eigen::Map<const Eigen::ArrayXf> precision(views.precision[view].diagonal.data(), sensors_);
      allowance_[view] = relationships.drift_allowance.array() * precision.cast<double>();
    }
    // A sensor whose level has not settled in training has not shown the full size of its changes either.
    const Eigen::ArrayXd unsettled =
        relationships.drift_allowance.array() / (1 + relationships.drift_allowance.array());
    allowance_[kChange] = allowance_[kChange] * unpredicted.square() + unsettled;
  }

  Limits limits() {
    set_clips();
    set_bounds();
    return limits_;
  }

  // Every row's score under `limits`.
  [[nodiscard]] std::vector<float> scores(const Limits& limits, bool capped) const {
    const ScoreCharts charts(limits, related_, capped);
    Evidence evidence(counted_.size());
    std::vector<float> result(held_out_.rows());
    for (Index row = 0; row < held_out_.rows(); ++row) {
      result[row] = charts.weigh(held_out_.at(row), counted_.data(), evidence);
    }
    return result;
  }

 private:
  [[nodiscard]] std::vector<float> distances(View view) const {
    std::vector<float> values;
    for (Index row = 0; row < held_out_.rows(); ++row) {
      const Residuals residuals = held_out_.at(row)[view];
      const auto trusted = static_cast<float>(related_) - static_cast<float>(residuals.untrusted);
      if (residuals.standardized != nullptr && trusted > 0) {
        values.push_back(residuals.distance * static_cast<float>(related_) / trusted);
      }
    }
    return values;
  }

  [[nodiscard]] double distance_allowance(View view) const {
    return allowance_[view].sum() + allowance_[view].maxCoeff() * square(normal_limit(asset_rate_ / 2));
  }

  // The limits of single samples, and the usual values that the averages are measured from.
  void set_clips() {
    std::array<Vector, kViews> mean_square;
    std::array<double, kViews> mean_distance{};
    for (const View view : {kLevel, kChange, kTrend}) {
      limits_.clip[view].resize(sensors_);
      mean_square[view].resize(sensors_);
      for_each_index(sensors_, threads_, [&](Index sensor) {
        std::vector<float> series = held_out_.series(view, sensor);
        const double clip = two_sided_limit(series, {sensor_rate_}, 1, allowance_[view][sensor]);
        for (float& value : series) value = static_cast<float>(std::min(square(value), square(clip)));
        limits_.clip[view][sensor] = clip;
        // An exact relation leaves far less than 1, until one of its sensors is absent.
        mean_square[view][sensor] = std::max(mean_of(series, 1), 1.0);
      });
      std::vector<float> series = distances(view);
      const double least = square(std::sqrt(related_) + normal_limit(asset_rate_) / std::sqrt(2));
      const double clip = std::max(upper_limit(series, {asset_rate_}), least) + distance_allowance(view);
      for (float& value : series) value = std::min(value, static_cast<float>(clip));
      limits_.distance_clip[view] = clip;
      mean_distance[view] = mean_of(series, static_cast<double>(related_));
    }
    for (std::size_t c = 0; c < kSensorChannels.size(); ++c) {
      const Channel& channel = kSensorChannels[c];
      limits_.sensor[c] = {channel.squared ? mean_square[channel.view] : Vector::Zero(sensors_),
                           Vector::Ones(sensors_)};
    }
    limits_.asset = {Vector(kAssetChannels.size()), Vector::Ones(kAssetChannels.size())};
    for (Index c = 0; c < limits_.asset.centre.size(); ++c)
      limits_.asset.centre[c] = mean_distance[kAssetChannels[c].view];
  }

  [[nodiscard]] double sensor_bound(std::size_t c, Index sensor, std::vector<float> values) const {
    const Channel& channel = kSensorChannels[c];
    const double allowance = allowance_[channel.view][sensor];
    // The trend's residuals are standardized for their average already.
    const double white_spread = channel.view == kTrend ? 1 : std::sqrt(variance_kept(channel));
    // A slow average that passes its limit takes long to return, and its sensor is anomalous all that time.
    if (!channel.squared)
      return two_sided_limit(std::move(values), {sensor_rate_ * tuning::kSlowShare, channel.weight},
                             white_spread, allowance);
    const double centre = limits_.sensor[c].centre[sensor];
    for (float& value : values) value += static_cast<float>(centre);
    const double normal = normal_limit(sensor_rate_);
    return std::max(upper_limit(std::move(values), {sensor_rate_, channel.weight}) - centre,
                    std::sqrt(2) * white_spread * normal) +
           allowance * square(normal);
  }

  [[nodiscard]] double asset_bound(Index c, std::vector<float> values) const {
    const Channel& channel = kAssetChannels[c];
    const double centre = limits_.asset.centre[c];
    if (!channel.averaged()) return std::max(limits_.distance_clip[channel.view] - centre, 1.0);
    for (float& value : values) value += static_cast<float>(centre);
    const double rate = channel.weight == kSlowWeight ? asset_rate_ * tuning::kSlowShare : asset_rate_;
    const double white =
        std::sqrt(2 * static_cast<double>(related_) * variance_kept(channel)) * normal_limit(asset_rate_);
    return std::max(upper_limit(std::move(values), {rate, channel.weight}) - centre, white) +
           distance_allowance(channel.view);
  }

  // With every bound at 1, the charts give the averages in their own units.
  void set_bounds() {
    const ScoreCharts charts(limits_, related_, false);
    const Index rows = held_out_.rows();
    const auto column = [](const Eigen::MatrixXf& values, Index index) {
      return std::vector<float>(values.col(index).begin(), values.col(index).end());
    };
    Eigen::MatrixXf asset(rows, kAssetChannels.size());
    Eigen::MatrixXf averages(rows, sensors_);
    for (std::size_t c = 0; c < kSensorChannels.size(); ++c) {
      if (!kSensorChannels[c].averaged()) {
        limits_.sensor[c].bound = limits_.clip[kSensorChannels[c].view];
        continue;
      }
      Evidence evidence(counted_.size());
      for (Index row = 0; row < rows; ++row) {
        charts.weigh(held_out_.at(row), counted_.data(), evidence);
        averages.row(row) = Eigen::Map<const Eigen::RowVectorXf>(evidence.sensor[c].data(), sensors_);
        asset.row(row) = Eigen::Map<const Eigen::RowVectorXf>(evidence.asset.data(), asset.cols());
      }
      for_each_index(sensors_, threads_, [&](Index sensor) {
        limits_.sensor[c].bound[sensor] = sensor_bound(c, sensor, column(averages, sensor));
      });
    }
    for (Index c = 0; c < asset.cols(); ++c) limits_.asset.bound[c] = asset_bound(c, column(asset, c));
  }

  const HeldOut& held_out_;
  const Floats& counted_;
  Index sensors_;
  Index related_;
  double sensor_rate_;
  double asset_rate_;
  std::size_t threads_;
  std::array<Eigen::ArrayXd, kViews> allowance_;  // as variance of the standardized residuals
  Limits limits_;
};

// Each channel had its own share of the rate, but channels overlap and fitted tails are inexact. This factor
// corrects the limits from the joint held-out scores, as far as there are enough to show the rate.
double joint_correction(std::vector<float> scores, double rate) {
  const double expected = rate * static_cast<double>(scores.size());
  const double shown = std::min(std::max(rate * tuning::kAim, 3 / static_cast<double>(scores.size())), 0.5);
  const double correction = quantile(scores, 1 - shown);
  if (correction > 1) return correction;
  return std::pow(std::max(correction, 0.7), expected / (expected + tuning::kAlarmsToTrust));
}

}  // namespace

HeldOut::HeldOut(Index rows, Index sensors) : distances_(rows, kViews), untrusted_(rows, kViews) {
  for (FloatRows& view : residuals_)
    view.setConstant(rows, static_cast<Index>(kernels::padded(sensors)), kUnknown);
}

void HeldOut::score(const TrainingSet& set, Span block, const Views& views) {
  ViewSolver solver(views);
  const Floats no_past = views.unknown_lags();
  Floats lags = no_past;
  Floats sample(views.width());
  for (Index row = block.first; row < block.end(); ++row) {
    if (!set.follows[row]) lags = no_past;
    views.standardize({set.values.row(row).data(), views.size()}, sample.data());
    const ViewResiduals solved = solver.solve(sample.data(), {}, lags);
    for (Index view = 0; view < distances_.cols(); ++view) {
      const Residuals& residuals = solved[view];
      distances_(row, view) = residuals.standardized == nullptr ? kUnknown : residuals.distance;
      untrusted_(row, view) = static_cast<int>(residuals.untrusted);
      if (residuals.standardized != nullptr) {
        std::copy_n(residuals.standardized, views.width(), residuals_[view].row(row).data());
      }
    }
  }
}

ViewResiduals HeldOut::at(Index row) const {
  ViewResiduals result;
  for (Index view = 0; view < distances_.cols(); ++view) {
    if (std::isnan(distances_(row, view))) continue;
    result[view] = {.standardized = residuals_[view].row(row).data(),
                    .distance = distances_(row, view),
                    .untrusted = static_cast<std::size_t>(untrusted_(row, view))};
  }
  return result;
}

std::vector<float> HeldOut::series(View view, Index sensor) const {
  std::vector<float> values;
  values.reserve(rows());
  for (const float value : residuals_[view].col(sensor)) {
    if (!std::isnan(value)) values.push_back(value);
  }
  return values;
}

FloatRows HeldOut::student_sizes(View view, const Views& views) const {
  FloatRows sizes = FloatRows::Zero(rows(), residuals_[view].cols());
  for (Index row = 0; row < rows(); ++row) {
    if (const Residuals residuals = at(row)[view]; residuals.standardized != nullptr)
      eigenwatch::student_sizes(residuals, views, sizes.row(row).data());
  }
  return sizes;
}

void calibrate(const HeldOut& held_out, const TrainingSet& set, const std::vector<Span>& blocks,
               const Views& views, const Floats& counted, const FitOptions& options, Mode& mode) {
  const double rate = options.false_alarm_rate;
  Calibrator calibrator(held_out, mode.relationships, views, counted, rate, options.threads);
  mode.limits = calibrator.limits();
  const double correction = joint_correction(calibrator.scores(mode.limits, false), rate);
  for (ChannelLimits& channel : mode.limits.sensor) channel.bound *= correction;
  mode.limits.asset.bound *= correction;

  // Scattered gaps add noise to the residuals, which hides part of the slow movement that complete samples
  // will show.
  const double missing =
      static_cast<double>(set.values.array().isNaN().count()) / static_cast<double>(set.values.size());
  const double hidden = std::pow(1 - std::min(missing, 0.5), -1.5);
  for (std::size_t c = 0; c < kSensorChannels.size(); ++c) {
    if (kSensorChannels[c].averaged()) mode.limits.sensor[c].bound *= hidden;
  }
  mode.limits.asset.bound *= hidden;

  const std::vector<float> scores = calibrator.scores(mode.limits, true);
  mode.held_out.clear();
  for (const Span& block : blocks) {
    const auto alarms = std::count_if(scores.begin() + block.first, scores.begin() + block.end(),
                                      [](float score) { return score > 1; });
    mode.held_out.push_back({set.times[block.first], set.times[block.end() - 1],
                             static_cast<std::uint64_t>(block.count), static_cast<std::uint64_t>(alarms)});
  }
}

}  // namespace eigenwatch
