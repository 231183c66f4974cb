#pragma once

#include <cstdint>
#include <optional>

#include "core/alert/alert_set.h"

namespace eigenwatch {

// Alerts on when samples come: not at all, or too slowly for the model.
class TimingAlerts {
 public:
  struct State {
    std::optional<Time> last_time;
    Duration last_step{};
    std::int64_t slow_steps = 0;
    bool is_gap_excused = false;  // the present silence is reported elsewhere
  };

  // How a sample stands to the one before it.
  enum class Arrival {
    kFollows,
    kAfterGap,      // too late to be predicted by it
    kAfterLongGap,  // so late that the earlier ones are no evidence
  };

  // Raises the silence alert if `quiet` is past the limit, and returns its time. That is the last sample's
  // plus the limit, whether a live tick or a later sample brings the news, so that both give the same event.
  std::optional<Time> check_silence(Duration quiet, Duration limit, SampleNumber now, AlertSet& alerts) const;

  Arrival arrive(Time time, Duration period, SampleNumber now, AlertSet& alerts);

  void excuse_gap(bool is_excused) { state_.is_gap_excused = is_excused; }

  [[nodiscard]] const State& state() const { return state_; }
  void restore(const State& saved) { state_ = saved; }

 private:
  State state_;
};

}  // namespace eigenwatch
