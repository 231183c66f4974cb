#include "core/alert/timing_alerts.h"

#include <algorithm>
#include <utility>

#include "core/tuning.h"

namespace eigenwatch {

std::optional<Time> TimingAlerts::check_silence(Duration quiet, Duration limit, SampleNumber now,
                                                AlertSet& alerts) const {
  if (quiet <= limit || limit <= Duration::zero() || !state_.last_time || state_.is_silence_suppressed)
    return std::nullopt;
  // Input that is always slow is one alert, not a silence after every sample.
  if (state_.slow_steps > 0 && state_.last_step < Duration::max() / 3)
    limit = std::max(limit, 3 * state_.last_step);
  if (quiet <= limit || alerts.find<Silence>() != nullptr) return std::nullopt;
  alerts.raise(Silence(), Severity::kCritical, *state_.last_time, now);
  return *state_.last_time + std::min(limit, elapsed(*state_.last_time, Time::max()));
}

TimingAlerts::Arrival TimingAlerts::arrive(Time time, Duration period, SampleNumber now, AlertSet& alerts) {
  const Duration step = state_.last_time ? elapsed(*state_.last_time, time) : period;
  state_.last_time = time;
  state_.last_step = step;
  state_.is_silence_suppressed = false;

  const bool is_slow = period > Duration::zero() && step - period > period * 3 / 4;
  state_.slow_steps =
      std::clamp<std::int64_t>(state_.slow_steps + (is_slow ? 1 : -2), 0, tuning::kSlowStepsToRaise);
  if (!alerts.all().empty() || state_.slow_steps == tuning::kSlowStepsToRaise) {
    if (Alert* silence = alerts.find<Silence>()) alerts.clear(*silence);
    Alert* slow = alerts.find<SlowInput>();
    if (slow != nullptr && state_.slow_steps == 0) alerts.clear(*slow);
    if (slow == nullptr && state_.slow_steps == tuning::kSlowStepsToRaise)
      alerts.raise(SlowInput(), Severity::kWarning, time, now);
  }
  if (!is_gap(step, period)) return is_slow && state_.slow_steps > 3 ? Arrival::kAfterGap : Arrival::kFollows;
  return step / tuning::kPeriodsToRestart > period && state_.slow_steps < 2 ? Arrival::kAfterLongGap
                                                                            : Arrival::kAfterGap;
}

}  // namespace eigenwatch
