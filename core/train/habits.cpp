#include "core/train/habits.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace eigenwatch {
namespace {

constexpr double kLeastStillLimit = 8;

constexpr double kStillMargin = 3;   // times the longest hold in training
constexpr double kCoarseMargin = 4;  // more, for a sensor that always repeats

double autocorrelation(const Eigen::Ref<const Vector>& values, Index lag) {
  const Index pairs = values.size() - lag;
  const double energy = values.squaredNorm();
  if (pairs < 1 || energy == 0) return 0;
  return std::clamp(values.head(pairs).dot(values.tail(pairs)) / energy, 0.0, 0.999);
}

void learn_stillness(const TrainingSet& set, Index sensor, Habits& habits) {
  const std::vector<Span> holds = set.holds(sensor);
  const auto value_of = [&](const Span& hold) { return set.values(hold.first, sensor); };
  const auto longest_apart_from = [&](std::optional<double> value) {
    Index longest = 1;
    for (const Span& hold : holds) {
      if (value_of(hold) != value) longest = std::max(longest, hold.count);
    }
    return longest;
  };

  // A valve that closes or a reading at its end stop rests on one value far longer than on any other.
  Index longest = longest_apart_from(std::nullopt);
  if (!holds.empty()) {
    const double candidate = value_of(*std::ranges::max_element(holds, {}, &Span::count));
    const Index elsewhere = longest_apart_from(candidate);
    if (longest >= 3 * elsewhere + 2) {
      habits.rests_at = candidate;
      longest = elsewhere;
    }
  }
  // The longest hold grows with the time watched, and service is far longer than training.
  // A coarse sensor, which repeats most of its readings, holds still for longer at some levels than at
  // others.
  double repeats = 0;
  for (const Span& hold : holds)
    repeats += value_of(hold) == habits.rests_at ? 0 : static_cast<double>(hold.count - 1);
  const double margin = kStillMargin + kCoarseMargin * repeats / static_cast<double>(set.rows());
  const double limit = std::max(margin * static_cast<double>(longest) + 2, kLeastStillLimit);
  const bool seen_moving = longest * 4 < set.rows();
  habits.still_limit = seen_moving ? static_cast<std::uint32_t>(limit) : 0;
}

}  // namespace

Habits learn_habits(const TrainingSet& set, Index sensor, const std::vector<float>& residuals) {
  Habits habits;
  learn_stillness(set, sensor, habits);
  if (residuals.empty()) return habits;
  const Vector values =
      Eigen::Map<const Eigen::VectorXf>(residuals.data(), std::ssize(residuals)).cast<double>();
  habits.error = std::max(values.norm() / std::sqrt(values.size()), 0.5);
  habits.memory = autocorrelation(values, 1);
  habits.persistence = autocorrelation(values, kPersistenceLag);
  return habits;
}

}  // namespace eigenwatch
