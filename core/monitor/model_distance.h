#pragma once

#include <string>
#include <vector>

#include "core/monitor/prepared_model.h"

namespace eigenwatch {

// How far a candidate model has moved from the approved model. Each figure is the worst over their modes.
struct ModelDistance {
  double angle = 0;     // between the retained subspaces, in degrees
  double shift = 0;     // of any sensor's mean against the others, where 1 would raise an alert
  double widening = 1;  // of any sensor's limit, beyond the widening due to age
  bool new_modes = false;

  // Why the candidate must not be promoted automatically. Empty if it is close to the approved model.
  std::string objection;

  // How much of each sensor's offset from the approved model the candidate treats as normal, in the sensor's
  // units.
  std::vector<double> absorbed;

  [[nodiscard]] bool is_slight() const { return objection.empty(); }
};

// The two have the same sensors.
ModelDistance measure_distance(const PreparedModel& approved, const PreparedModel& candidate);

}  // namespace eigenwatch
