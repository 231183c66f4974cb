#include "core/monitor/candidate_trainer.h"

#include <algorithm>
#include <utility>

#include "core/random.h"
#include "core/tuning.h"

namespace eigenwatch {
namespace {

FitOptions options_for(const Model& prior, const CandidateTrainer::Lesson& lesson) {
  return {.false_alarm_rate = prior.false_alarm_rate,
          // With the rank fixed, the subspace can be compared from one candidate to the next.
          .components = lesson.accept_all || prior.modes.size() > 1
                            ? std::nullopt
                            : std::optional<int>(prior.modes[0].pca.components()),
          .forget = lesson.forget,
          .timed = prior.period > Duration::zero()};
}

}  // namespace

CandidateTrainer::CandidateTrainer(const std::shared_ptr<const Model>& prior, Lesson lesson)
    : lesson_(lesson),
      trainer_(prior, options_for(*prior, lesson)),
      times_(tuning::kProbation),
      values_(tuning::kProbation * prior->sensors.size()) {}

void CandidateTrainer::replace_accused(const Monitor& monitor, std::span<double> sample) const {
  for (const std::size_t sensor : accused_) {
    if (sensor == lesson_.accepted_sensor) continue;
    // With the scatter that true readings have, or the relations would look tighter than they are.
    const Suspect stand_in = monitor.stand_in(sensor);
    const double draw =
        repeatable_normal(static_cast<std::uint64_t>(monitor.next_sample()) * sample.size() + sensor);
    sample[sensor] = stand_in.estimate + draw * stand_in.uncertainty / 2;
  }
}

void CandidateTrainer::observe(const Sample& sample, const Monitor& monitor) {
  const auto [is_normal, accused] = monitor.learnable();
  const bool has_new_suspect =
      std::ranges::any_of(accused, [&](std::size_t sensor) { return !contains(accused_, sensor); });
  if (!accused.empty() || !accused_.empty()) accused_ = accused;
  is_paused_ = !is_normal && !lesson_.accept_all;
  if (!lesson_.accept_all && (is_paused_ || has_new_suspect)) {
    clear_run_ = 0;
    return trainer_.interrupt();
  }
  const std::size_t slot = clear_run_ % tuning::kProbation;
  const std::span<double> place =
      std::span(values_).subspan(slot * sample.values.size(), sample.values.size());
  if (!lesson_.accept_all && clear_run_++ >= tuning::kProbation) trainer_.add(times_[slot], place);
  times_[slot] = sample.time;
  std::ranges::copy(sample.values, place.begin());
  replace_accused(monitor, place);
  if (lesson_.accept_all) trainer_.add(sample.time, place);
}

}  // namespace eigenwatch
