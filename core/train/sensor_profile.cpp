#include "core/train/sensor_profile.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>

#include "core/statistics.h"
#include "core/train/tail_model.h"
#include "core/tuning.h"

namespace eigenwatch {
namespace {

double autocorrelation(const Eigen::Ref<const Vector>& values, Index lag) {
  const Index pairs = values.size() - lag;
  const double energy = values.squaredNorm();
  if (pairs < 1 || energy == 0) return 0;
  return std::clamp(values.head(pairs).dot(values.tail(pairs)) / energy, 0.0, 0.999);
}

void learn_stillness(const TrainingSet& set, Index sensor, SensorProfile& profile) {
  const std::vector<Span> runs = set.constant_runs(sensor);
  const auto value_of = [&](const Span& run) { return set.values(run.first, sensor); };
  const auto longest_apart_from = [&](std::optional<double> value) {
    Index longest = 1;
    for (const Span& run : runs) {
      if (value_of(run) != value) longest = std::max(longest, run.count);
    }
    return longest;
  };

  // A valve that closes or a reading at its end stop rests on one value far longer than on any other.
  Index longest = longest_apart_from(std::nullopt);
  if (!runs.empty()) {
    const double candidate = value_of(*std::ranges::max_element(runs, {}, &Span::count));
    const Index elsewhere = longest_apart_from(candidate);
    const auto visits =
        std::ranges::count_if(runs, [&](const Span& run) { return value_of(run) == candidate; });
    if (longest >= 3 * elsewhere + 2 && (visits > 1 || runs.back().end() < set.rows())) {
      profile.rests_at = candidate;
      longest = elsewhere;
    }
  }
  // The longest constant run grows with the time observed, and service lasts far longer than training. A
  // coarse sensor, which repeats most of its readings, also stays longer at some levels than at others.
  const std::vector<double> readings = profile.rests_at ? set.known(sensor) : std::vector<double>();
  const bool is_end_stop =
      profile.rests_at && (*profile.rests_at == 0 || *profile.rests_at == std::ranges::min(readings) ||
                           *profile.rests_at == std::ranges::max(readings));
  double repeats = 0;
  std::set<double> dwelt_at;
  double dwelling = 0;
  for (const Span& run : runs) {
    if (value_of(run) == profile.rests_at && is_end_stop) continue;
    repeats += static_cast<double>(run.count - 1) / static_cast<double>(set.rows());
    if (run.count < tuning::kDwell) continue;
    dwelling += static_cast<double>(run.count) / static_cast<double>(set.rows());
    dwelt_at.insert(value_of(run));
  }
  const double margin = tuning::kStillMargin + tuning::kCoarseMargin * repeats;
  const double limit = std::max(margin * static_cast<double>(longest) + 2, tuning::kLeastStillLimit);
  // A batch level or a set-point may stay at many values for any length of time.
  const bool waits =
      longest * 4 >= set.rows() || repeats > tuning::kStepwiseShare ||
      ((dwelt_at.size() > 1 || (profile.rests_at && !is_end_stop)) && dwelling > tuning::kDwellingShare);
  profile.still_limit = waits ? 0 : static_cast<std::uint32_t>(limit);
  profile.stepwise = repeats > tuning::kStepwiseShare;
}

void learn_jitter(const std::vector<float>& changes, SensorProfile& profile) {
  constexpr double kMeanSizeOfNormal = 0.8;
  if (changes.size() < kJitterBlock) return;
  const Eigen::ArrayXf sizes = Eigen::Map<const Eigen::ArrayXf>(changes.data(), std::ssize(changes)).abs();
  // An exact relation leaves far less than the normal size, until one of its sensors is absent.
  profile.jitter = std::max<double>(sizes.mean(), kMeanSizeOfNormal * tuning::kLeastJitter);
  std::vector<double> averages;
  double average = sizes.mean();
  for (Index first = 0; first + kJitterBlock <= sizes.size(); first += kJitterBlock)
    averages.push_back(average += kJitterWeight * (sizes.segment(first, kJitterBlock).mean() - average));
  profile.most_jitter = std::max(quantile(averages, tuning::kJitterShare) / profile.jitter, 1.0);
}

}  // namespace

SensorProfile profile_sensor(const TrainingSet& set, Index sensor, const std::vector<float>& residuals,
                             std::vector<float> jumps) {
  SensorProfile profile;
  learn_stillness(set, sensor, profile);
  learn_jitter(jumps, profile);
  if (std::ssize(jumps) > tuning::kRecurringJumps) {
    const double recurring = quantile(jumps, 1 - tuning::kRecurringJumps / static_cast<double>(jumps.size()));
    profile.jump = std::max({tail_spread(jumps), recurring / tuning::kRecurringJumpScore / tuning::kJumpLimit,
                             tuning::kLeastJitter});
  }
  if (residuals.empty()) return profile;
  const Vector values =
      Eigen::Map<const Eigen::VectorXf>(residuals.data(), std::ssize(residuals)).cast<double>();
  profile.error = std::max(values.norm() / std::sqrt(values.size()), 0.5);
  profile.memory = autocorrelation(values, 1);
  profile.persistence = autocorrelation(values, kPersistenceLag);
  return profile;
}

}  // namespace eigenwatch
