#include "core/diagnose/rescoring.h"

#include <algorithm>
#include <cmath>

namespace eigenwatch {

Rescoring::Rescoring(const PreparedMode& prepared, const History& history, const SensorSet& excluded,
                     SampleNumber depth, std::optional<std::size_t> traced)
    : scorer_(prepared), first_(std::max(history.begin(), history.end - depth)), traced_(traced) {
  const auto column = static_cast<Index>(traced.value_or(0));
  const auto level_spread = static_cast<float>(prepared.mode.profiles[column].error);
  const auto change_spread =
      static_cast<float>(std::sqrt(prepared.mode.limits.sensor[kNoiseChannel].centre[column]));
  for (SampleNumber number = first_; number < history.end; ++number) {
    if (history.follows[History::slot(number)] == 0) scorer_.interrupt();
    scores_.push_back(scorer_.step(history.sample(number), excluded));
    if (!traced) continue;
    level_.push_back(scorer_.residual(kLevel, *traced) / level_spread);
    change_.push_back(scorer_.residual(kChange, *traced) / change_spread);
  }
}

bool Rescoring::is_quiet_since(SampleNumber since) const {
  const auto from = scores_.begin() + std::clamp<SampleNumber>(since - first_, 0, std::ssize(scores_));
  return std::count_if(from, scores_.end(), [](float score) { return score > 1; }) * 5 <=
         scores_.end() - from;
}

Shape Rescoring::shape(double sign) const {
  const std::size_t sensor = traced_.value_or(0);
  Shape shape = classify({.level = level_,
                          .change = change_,
                          .memory = scorer_.prepared().mode.profiles[sensor].memory,
                          .sign = sign});
  const double unit = scores_.empty() ? 0 : scorer_.spread(sensor);
  shape.size *= unit;
  shape.baseline *= unit;
  return shape;
}

}  // namespace eigenwatch
