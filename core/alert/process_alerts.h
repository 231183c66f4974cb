#pragma once

#include <vector>

#include "core/alert/alert_set.h"
#include "core/detect/relations_chart.h"
#include "core/diagnose/diagnosis.h"
#include "core/diagnose/rescoring.h"

namespace eigenwatch {

// The one alert on the asset as a whole. It is an advisory while the sample score is past its limit or a
// driver is outside its trained range, and a warning while the relations are clearly broken.
class ProcessAlerts {
 public:
  struct State {
    double excess = 0;       // of the sample score, that no alert accounts for
    SampleNumber since = 0;  // when that began
  };

  // Puts a high sample score down to the asset, or else to the sensor faults that it returns.
  std::vector<SensorFault> review(const Observations& seen, float score, const RelationsScore& misfit,
                                  bool is_jump_waiting, AlertSet& alerts);

  [[nodiscard]] bool is_idle() const { return state_.excess == 0; }
  void reset() { state_.excess = 0; }

  [[nodiscard]] const State& state() const { return state_; }
  void restore(const State& saved) { state_ = saved; }

 private:
  State state_;
};

// Whether the faults that a chart has found are the process's doing, in which case they join its alert.
// There is no chart for a jump.
bool absorb(const Observations& seen, const OffsetChart* chart, const Diagnosis& diagnosis,
            const RelationsScore& misfit, AlertSet& alerts);

// Call when `sensor` has just been left out. If that has made the rest normal, its alert replaces the
// asset's.
void replace_if_explained(std::size_t sensor, const Rescoring& without_it, SampleNumber end,
                          AlertSet& alerts);

}  // namespace eigenwatch
