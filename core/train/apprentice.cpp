#include "core/train/apprentice.h"

#include <algorithm>
#include <utility>

namespace eigenwatch {
namespace {

FitOptions options_for(const Model& prior, const Apprentice::Lesson& lesson) {
  return {.false_alarm_rate = prior.false_alarm_rate,
          // With the rank fixed, the subspace can be compared from one candidate to the next.
          .components = lesson.accept_all || prior.modes.size() > 1
                            ? std::nullopt
                            : std::optional<int>(prior.modes[0].pca.components()),
          .forget = lesson.forget,
          .timed = prior.period > Duration::zero()};
}

}  // namespace

Apprentice::Apprentice(const std::shared_ptr<const Model>& prior, Lesson lesson)
    : lesson_(lesson),
      trainer_(prior, options_for(*prior, lesson)),
      times_(kProbation),
      values_(kProbation * prior->sensors.size()) {}

void Apprentice::observe(const Sample& sample, bool under_alert) {
  if (lesson_.accept_all) return trainer_.add(sample.time, sample.values);
  if (under_alert) {
    clear_run_ = 0;
    return trainer_.interrupt();
  }
  const std::size_t slot = clear_run_ % kProbation;
  const std::span<double> place =
      std::span(values_).subspan(slot * sample.values.size(), sample.values.size());
  if (clear_run_++ >= kProbation) trainer_.add(times_[slot], place);
  times_[slot] = sample.time;
  std::ranges::copy(sample.values, place.begin());
}

}  // namespace eigenwatch
