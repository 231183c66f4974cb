#pragma once

#include <cstdint>
#include <optional>

#include "core/alert/alert_set.h"

namespace eigenwatch {

// Alerts on the timing of samples: a silence, or input that is too slow for the model.
class TimingAlerts {
 public:
  struct State {
    std::optional<Time> last_time;
    Duration last_step{};
    std::int64_t slow_steps = 0;
    bool is_silence_suppressed = false;  // the present silence is reported elsewhere
  };

  // How a sample's time relates to the previous sample's.
  enum class Arrival {
    kFollows,
    kAfterGap,      // too late to be predicted from the previous sample
    kAfterLongGap,  // so late that earlier samples no longer count as evidence
  };

  // Raises the silence alert if `quiet` is past the limit, and returns the event's time. That is always the
  // last sample's time plus the limit, so that a live tick and a later sample give the same event.
  std::optional<Time> check_silence(Duration quiet, Duration limit, SampleNumber now, AlertSet& alerts) const;

  Arrival arrive(Time time, Duration period, SampleNumber now, AlertSet& alerts);

  void suppress_silence(bool is_suppressed) { state_.is_silence_suppressed = is_suppressed; }

  [[nodiscard]] const State& state() const { return state_; }
  void restore(const State& saved) { state_ = saved; }

 private:
  State state_;
};

}  // namespace eigenwatch
