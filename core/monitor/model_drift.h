#pragma once

#include <string>
#include <vector>

#include "core/monitor/prepared_model.h"

namespace eigenwatch {

// How far a candidate has moved from the model that it descends from: the worst over their modes.
struct Drift {
  double angle = 0;     // between the retained subspaces, in degrees
  double shift = 0;     // of any sensor's mean against the others, where 1 would raise an alert
  double widening = 1;  // of any sensor's limit, beyond what age had made of it
  bool new_modes = false;

  // Why it should not go into service unless a person says so. Empty if it is close to the approved model.
  std::string objection;

  // How much of each sensor's offset from the approved model it takes as normal, in its own units.
  std::vector<double> absorbed;

  [[nodiscard]] bool is_slight() const { return objection.empty(); }
};

// The two have the same sensors.
Drift measure_drift(const PreparedModel& approved, const PreparedModel& candidate);

}  // namespace eigenwatch
