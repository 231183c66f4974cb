#pragma once

#include <vector>

#include "core/alert/alert_set.h"
#include "core/detect/relations_chart.h"
#include "core/diagnose/diagnosis.h"
#include "core/diagnose/rescoring.h"

namespace eigenwatch {

// Manages the single alert on the asset as a whole. It is an advisory while the sample score is past its
// limit or a driver is outside its trained range, and a warning while the relations are clearly broken.
class ProcessAlerts {
 public:
  struct State {
    double excess = 0;       // CUSUM of the sample score's excess that no alert explains
    SampleNumber since = 0;  // when the excess began
  };

  // Attributes a high sample score either to the asset as a whole, or to the sensor faults that it returns.
  std::vector<SensorFault> review(const Observations& seen, float score, const RelationsScore& misfit,
                                  bool is_jump_waiting, AlertSet& alerts);

  [[nodiscard]] bool is_idle() const { return state_.excess == 0; }
  void reset() { state_.excess = 0; }

  [[nodiscard]] const State& state() const { return state_; }
  void restore(const State& saved) { state_ = saved; }

 private:
  State state_;
};

// Returns whether the process caused the diagnosed faults, in which case they join the process alert. `chart`
// is null for a jump or noise.
bool attribute_to_process(const Observations& seen, const OffsetChart* chart, const Diagnosis& diagnosis,
                          const RelationsScore& misfit, AlertSet& alerts);

// Call when `sensor` has just been excluded. If the other sensors are now normal, its alert replaces the
// process alert.
void replace_if_explained(std::size_t sensor, const Rescoring& without_it, SampleNumber end,
                          AlertSet& alerts);

}  // namespace eigenwatch
