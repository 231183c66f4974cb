#include "core/monitor/candidate_trainer.h"

#include <algorithm>
#include <utility>

#include "core/random.h"
#include "core/tuning.h"

namespace eigenwatch {
namespace {

FitOptions options_for(const Model& prior, const CandidateTrainer::Plan& plan) {
  return {.false_alarm_rate = prior.false_alarm_rate,
          // With the rank fixed, the subspace can be compared from one candidate to the next.
          .components = plan.accept_all || prior.modes.size() > 1
                            ? std::nullopt
                            : std::optional<int>(prior.modes[0].pca.components()),
          .forget = plan.forget,
          .timed = prior.period > Duration::zero()};
}

}  // namespace

CandidateTrainer::CandidateTrainer(const std::shared_ptr<const Model>& prior, Plan plan)
    : plan_(plan),
      trainer_(prior, options_for(*prior, plan)),
      times_(tuning::kLearningDelay),
      values_(tuning::kLearningDelay * prior->sensors.size()) {}

void CandidateTrainer::replace_suspects(const Monitor& monitor, std::span<double> sample) const {
  for (const std::size_t sensor : suspects_) {
    if (sensor == plan_.accepted_sensor) continue;
    // Add the scatter that true readings have, or the relations would look tighter than they are.
    const Suspect healthy_estimate = monitor.healthy_estimate(sensor);
    const double draw =
        repeatable_normal(static_cast<std::uint64_t>(monitor.next_sample()) * sample.size() + sensor);
    sample[sensor] = healthy_estimate.estimate + draw * healthy_estimate.uncertainty / 2;
  }
}

void CandidateTrainer::observe(const Sample& sample, const Monitor& monitor) {
  const auto [is_normal, suspects] = monitor.learnable();
  const bool has_new_suspect =
      std::ranges::any_of(suspects, [&](std::size_t sensor) { return !contains(suspects_, sensor); });
  if (!suspects.empty() || !suspects_.empty()) suspects_ = suspects;
  is_paused_ = !is_normal && !plan_.accept_all;
  if (!plan_.accept_all && (is_paused_ || has_new_suspect)) {
    clear_run_ = 0;
    return trainer_.interrupt();
  }
  const std::size_t slot = clear_run_ % tuning::kLearningDelay;
  const std::span<double> place =
      std::span(values_).subspan(slot * sample.values.size(), sample.values.size());
  if (!plan_.accept_all && clear_run_++ >= tuning::kLearningDelay) trainer_.add(times_[slot], place);
  times_[slot] = sample.time;
  std::ranges::copy(sample.values, place.begin());
  replace_suspects(monitor, place);
  if (plan_.accept_all) trainer_.add(sample.time, place);
}

}  // namespace eigenwatch
