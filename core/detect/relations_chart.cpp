#include "core/detect/relations_chart.h"

#include <algorithm>
#include <cmath>

#include "core/tuning.h"

namespace eigenwatch {
namespace {

double trained_distance(const PreparedMode& prepared) {
  return std::max(prepared.mode.limits.asset.centre[kDisplacementChannel], 1.0);
}

}  // namespace

float RelationsChart::limit(const PreparedMode& prepared) const {
  const double tail = 1 + prepared.mode.limits.asset.bound[kDisplacementChannel] / trained_distance(prepared);
  return state_.usual * static_cast<float>(tuning::kProcessLimit * tail);
}

void RelationsChart::add(const SampleScorer& scorer) {
  const PreparedMode& prepared = scorer.prepared();
  const Residuals& level = scorer.residuals(kLevel);
  const auto trusted = static_cast<float>(prepared.views.related) - static_cast<float>(level.untrusted);
  if (trusted < 2) return;
  const auto squares_of = [&](const float* values) {
    return kernels::squares(prepared.views.width(), values, scorer.trusted().data());
  };
  const auto [squares, largest] = squares_of(scorer.standardized());
  // Fitted relations err in proportion to how far the plant is from its mean, which is 1 in training.
  const float reach = (1 + std::max(squares - largest, 0.0F) / trusted) / 2;
  const float distance = std::max(level.distance - squares_of(level.standardized).largest, 0.0F);
  const auto usual_distance =
      static_cast<float>(trained_distance(prepared) * trusted / prepared.views.related);
  state_.recent_distance +=
      tuning::kMisfitWeight *
      (std::min(distance / usual_distance, 64 * state_.usual_distance) - state_.recent_distance);
  const auto most = static_cast<float>(2 * tuning::kCriticalProcess) * limit(prepared);
  state_.recent += tuning::kMisfitWeight *
                   (std::min(distance / usual_distance / std::max(reach, 1.0F), most) - state_.recent);
}

void RelationsChart::learn(bool is_process_off) {
  state_.count += kStride;
  const auto weight = static_cast<float>(kStride / std::min<double>(state_.count, tuning::kMisfitMemory));
  const float most = state_.count <= tuning::kSteady
                         ? HUGE_VALF
                         : static_cast<float>(tuning::kRiseLearnt) * state_.usual_distance;
  const float distance = std::min(state_.recent_distance, most);
  state_.usual_distance = std::max(state_.usual_distance + weight * (distance - state_.usual_distance), 1.0F);
  if (is_process_off) return;
  state_.usual = std::max(state_.usual + weight * (state_.recent - state_.usual), 1.0F);
}

RelationsScore RelationsChart::misfit(const PreparedMode& prepared) const {
  const float score = state_.recent / limit(prepared);
  const float rise = state_.recent_distance / state_.usual_distance;
  // Seasons come slowly, so a smaller misfit is enough if it came with a sudden move.
  const auto sudden = static_cast<float>(std::min(rise / tuning::kSuddenRise, score / tuning::kSuddenMisfit));
  return {std::max(score, std::min(sudden, static_cast<float>(tuning::kCriticalProcess))), rise};
}

}  // namespace eigenwatch
