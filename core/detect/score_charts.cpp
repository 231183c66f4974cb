#include "core/detect/score_charts.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/tuning.h"

namespace eigenwatch {
namespace {

constexpr float kUnbounded = std::numeric_limits<float>::max();

// The bound for a sensor whose related sensors are all absent. What they used to explain may be slow, and
// then averaging gains nothing. Changes are white noise whichever sensors are absent.
Vector lone_bound(const Limits& limits, std::size_t c) {
  const Channel& channel = kSensorChannels[c];
  const auto& [centre, bound] = limits.sensor[c];
  if (!channel.averaged() || channel.view == kChange) return bound;
  const Vector& clip = limits.clip[channel.view];
  return bound.cwiseMax(channel.squared ? Vector(clip.cwiseAbs2() - centre) : clip);
}

}  // namespace

void widen_for_loss(const Views& before, const Views& after, Limits& limits) {
  for (std::size_t c = 0; c < kSensorChannels.size(); ++c) {
    const View view = kSensorChannels[c].view;
    const Vector lone = lone_bound(limits, c);
    Vector& bound = limits.sensor[c].bound;
    for (Index i = 0; i < bound.size(); ++i) {
      const double lost =
          std::max(1.0 - after.precision[view].diagonal[i] / before.precision[view].diagonal[i], 0.0);
      bound[i] = std::sqrt((1 - lost) * bound[i] * bound[i] + lost * lone[i] * lone[i]);
    }
  }
}

float Evidence::against(std::size_t index) const {
  float worst = 0;
  for (std::size_t c = 0; c < sensor.size(); ++c) {
    worst = std::max(worst, kSensorChannels[c].squared ? sensor[c][index] : std::abs(sensor[c][index]));
  }
  return worst;
}

void Evidence::forget(std::size_t index) {
  for (Floats& channel : sensor) channel[index] = 0;
}

Floats checked_sensors(const std::vector<Sensor>& sensors) {
  Floats checked(kernels::padded(sensors.size()));
  for (std::size_t i = 0; i < sensors.size(); ++i) checked[i] = sensors[i].role == Role::kChecked ? 1 : 0;
  return checked;
}

ScoreCharts::ScoreCharts(const Limits& limits, std::size_t related_sensors, bool capped) : capped_(capped) {
  for (std::size_t view = 0; view < kViews; ++view) clip_[view] = to_floats(limits.clip[view], 1);
  for (std::size_t c = 0; c < sensor_.size(); ++c) {
    const Channel& channel = kSensorChannels[c];
    const auto& [centre, bound] = limits.sensor[c];
    const SensorChannel& own =
        sensor_[c] = {to_floats(centre, 0), to_floats(bound, 1), to_floats(bound.cwiseInverse(), 1),
                      to_floats(lone_bound(limits, c), 1)};
    averages_[c] = {.largest_input = capped ? tuning::kLargestStep / channel.weight : kUnbounded,
                    .ceiling = capped ? tuning::kCeiling : kUnbounded,
                    .clip = clip_[channel.view].data(),
                    .centre = own.centre.data(),
                    .bound = own.bound.data(),
                    .per_bound = own.per_bound.data(),
                    .lone_bound = own.lone_bound.data()};
  }
  for (std::size_t c = 0; c < asset_.size(); ++c) {
    const auto centre = static_cast<float>(limits.asset.centre[static_cast<Index>(c)]);
    asset_[c] = {centre, centre / static_cast<float>(std::max<std::size_t>(related_sensors, 1)),
                 static_cast<float>(limits.distance_clip[kAssetChannels[c].view]),
                 static_cast<float>(1 / limits.asset.bound[static_cast<Index>(c)])};
  }
}

float ScoreCharts::weigh_asset(const ViewResiduals& residuals, Evidence& evidence) const {
  float worst = 0;
#pragma GCC unroll 4
  for (std::size_t c = 0; c < kAssetChannels.size(); ++c) {
    const Channel& channel = kAssetChannels[c];
    const Residuals& view = residuals[channel.view];
    if (view.standardized == nullptr) continue;
    const AssetChannel& limits = asset_[c];
    const float distance =
        view.distance + limits.per_untrusted * static_cast<float>(static_cast<int>(view.untrusted));
    float input = ((channel.averaged() ? std::min(distance, limits.clip) : distance) - limits.centre) *
                  limits.per_bound;
    float& state = evidence.asset[c];
    if (!channel.averaged()) {
      // A distance is a square. Past the limit its root keeps it in proportion to the other channels.
      state = input;
      worst = std::max(worst, state > 1 ? std::sqrt(state) : state);
      continue;
    }
    if (capped_) input = std::min(input, tuning::kLargestStep / channel.weight);
    state = std::min((1 - channel.weight) * state + channel.weight * input,
                     capped_ ? tuning::kCeiling : kUnbounded);
    worst = std::max(worst, state);
  }
  return worst;
}

float ScoreCharts::weigh(const ViewResiduals& residuals, const float* counted, Evidence& evidence) const {
  std::array<kernels::ViewInput, kViews> views{};
  std::array<float*, kSensorChannels.size()> states{};
  for (std::size_t view = 0; view < kViews; ++view)
    views[view] = {residuals[view].standardized, residuals[view].lost};
  for (std::size_t c = 0; c < states.size(); ++c) states[c] = evidence.sensor[c].data();
  return std::max(
      kernels::accumulate(evidence.sensor[0].size(), averages_.data(), views.data(), counted, states.data()),
      weigh_asset(residuals, evidence));
}

}  // namespace eigenwatch
