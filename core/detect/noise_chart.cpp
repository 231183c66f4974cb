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

bool NoiseChart::add(const SampleScorer& scorer, const SensorSet& excluded) {
  if (scorer.residuals(kChange).standardized == nullptr) {
    std::ranges::fill(sizes_, 0);
    return false;
  }
  student_sizes(scorer.residuals(kChange), prepared_->views, sizes_.data());
  kernels::add_clipped(reach_.size(), sizes_.data(), reach_.data(), state_.sums.data());
  if (++state_.filled < kJitterBlock) return false;
  close_block(excluded);
  return true;
}

void NoiseChart::close_block(const SensorSet& excluded) {
  const auto learning = static_cast<float>(kJitterBlock / tuning::kVarianceMemory);
  state_.filled = 0;
  any_beyond_ = false;
  for (std::size_t i = 0; i < prepared_->size(); ++i) {
    float& recent = state_.recent[i];
    float& usual = state_.usual[i];
    recent += kJitterWeight * (std::exchange(state_.sums[i], 0) / kJitterBlock - recent);
    if (prepared_->checked[i] == 0 || (!excluded.empty() && contains(excluded, i))) continue;
    usual = std::max(usual + learning * (std::min(recent, 2 * usual) - usual), trained_[i]);
    any_beyond_ |= recent > usual * (1 + static_cast<float>(tuning::kNoiseAdvisory) * (headroom_[i] - 1));
  }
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
