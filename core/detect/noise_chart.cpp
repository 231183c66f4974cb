#include "core/detect/noise_chart.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "core/tuning.h"

namespace eigenwatch {
NoiseChart::NoiseChart(const PreparedMode& prepared) : prepared_(&prepared) {
  trained_ = headroom_ = reach_ = sizes_ = Floats(prepared.views.width(), 2);
  for (std::size_t i = 0; i < prepared.size(); ++i) {
    const SensorProfile& profile = prepared.mode.profiles[i];
    trained_[i] = static_cast<float>(profile.jitter);
    headroom_[i] =
        static_cast<float>(prepared.few_rows() *
                           std::max(tuning::kLeastJitterLimit, tuning::kJitterMargin * profile.most_jitter));
    // So that the few changes around one step or spike cannot reach the limit.
    reach_[i] = trained_[i] * (1 + 6 * (headroom_[i] - 1));
  }
  state_ = {Floats(trained_.size()), 0, trained_, trained_};
}

bool NoiseChart::add(const SampleScorer& scorer) {
  if (scorer.residuals(kChange).standardized == nullptr) {
    std::ranges::fill(sizes_, 0);
    return false;
  }
  student_sizes(scorer.residuals(kChange), prepared_->views, sizes_.data());
  kernels::add_clipped(reach_.size(), sizes_.data(), reach_.data(), state_.sums.data());
  if (++state_.filled < kJitterBlock) return false;
  close_block(scorer.counted());
  return true;
}

void NoiseChart::close_block(const Floats& counted) {
  const auto learning = static_cast<float>(kJitterBlock / tuning::kVarianceMemory);
  state_.filled = 0;
  auto recent = as_array(state_.recent);
  auto usual = as_array(state_.usual);
  recent += kJitterWeight * (as_array(state_.sums) / kJitterBlock - recent);
  as_array(state_.sums).setZero();
  usual = (usual + learning * as_array(counted) * (recent.min(2 * usual) - usual)).max(as_array(trained_));
  const auto advisory = usual * (1 + static_cast<float>(tuning::kNoiseAdvisory) * (as_array(headroom_) - 1));
  any_beyond_ = (as_array(counted) * (recent - advisory)).maxCoeff() > 0;
}

float NoiseChart::score(std::size_t sensor) const {
  return (state_.recent[sensor] / state_.usual[sensor] - 1) / (headroom_[sensor] - 1);
}

std::optional<std::size_t> NoiseChart::worst(const SensorSet& excluded) const {
  std::optional<std::size_t> result;
  float largest = 0;
  for (std::size_t i = 0; any_beyond_ && i < prepared_->size(); ++i) {
    const float size = prepared_->checked[i] * state_.recent[i] / state_.usual[i];
    if (size > largest && !contains(excluded, i)) std::tie(result, largest) = std::pair(i, size);
  }
  return result && score(*result) > tuning::kNoiseAdvisory ? result : std::nullopt;
}

void NoiseChart::restore(State saved) {
  if (saved.sums.size() != reach_.size() || saved.recent.size() != reach_.size() ||
      saved.usual.size() != reach_.size())
    throw Error("the saved noise chart belongs to another model");
  state_ = std::move(saved);
}

}  // namespace eigenwatch
