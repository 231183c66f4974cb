#include "core/detect/jump_chart.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "core/tuning.h"

namespace eigenwatch {
namespace {

constexpr std::size_t kMostWaiting = 4;

}  // namespace

double jump_limit(const PreparedMode& prepared, std::size_t sensor) {
  return tuning::kJumpLimit * prepared.few_rows() * prepared.mode.profiles[sensor].jump;
}

JumpChart::JumpChart(const PreparedMode& prepared) : per_limit_(prepared.views.width()) {
  for (std::size_t i = 0; i < prepared.size(); ++i) {
    if (prepared.can_be_suspect(i, true)) per_limit_[i] = static_cast<float>(1 / jump_limit(prepared, i));
  }
  waiting_.reserve(kMostWaiting);
}

void JumpChart::note(const SampleScorer& scorer, const NoiseChart& noise, const SensorSet& excluded,
                     SampleNumber now) {
  const Residuals& changes = scorer.residuals(kChange);
  const float worst = worst_square(changes, scorer.prepared().size(), excluded);
  for (std::size_t i = 0; i < scorer.prepared().size() && waiting_.size() < kMostWaiting; ++i) {
    const float score = noise.sizes()[i] * per_limit_[i] / noise.unrest(i);
    if (changes.standardized[i] * changes.standardized[i] < worst && !contains(excluded, i)) continue;
    if (score < 1 || std::ranges::count(waiting_, i, &Jump::sensor) > 0) continue;
    waiting_.push_back(
        {i, now, now + (score > tuning::kLargeJump ? tuning::kLargeJumpProof : tuning::kJumpProof) - 1});
  }
}

std::optional<JumpChart::Jump> JumpChart::add(const SampleScorer& scorer, const NoiseChart& noise,
                                              const SensorSet& excluded, SampleNumber now) {
  if (kernels::largest_product(per_limit_.size(), noise.sizes().data(), per_limit_.data()) > 1)
    note(scorer, noise, excluded, now);
  const auto due = std::ranges::find_if(waiting_, [&](const Jump& jump) { return jump.due <= now; });
  if (due == waiting_.end()) return std::nullopt;
  const Jump jump = *due;
  waiting_.erase(due);
  return jump;
}

void JumpChart::restore(const State& saved) {
  if (std::ranges::any_of(saved, [&](const Jump& jump) {
        return jump.sensor >= per_limit_.size() || per_limit_[jump.sensor] == 0;
      }))
    throw Error("the saved jumps belong to another model");
  waiting_.assign(saved.begin(), saved.end());
}

}  // namespace eigenwatch
