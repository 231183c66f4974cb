#pragma once

#include "core/model/model.h"

namespace eigenwatch {

// How far a candidate has moved from the model that it descends from: the worst over their modes.
struct Drift {
  double angle = 0;     // between the retained subspaces, in degrees
  double shift = 0;     // of any sensor's mean against the others, where 1 would raise an alert
  double widening = 1;  // of any sensor's limit
  bool new_modes = false;

  // Within these bounds a candidate cannot hide a drift that is more than twice the approved limit.
  [[nodiscard]] bool is_slight() const {
    return !new_modes && angle <= 15 && shift <= 0.5 && widening <= 1.5;
  }
};

// The two have the same sensors.
Drift measure_drift(const Model& approved, const Model& candidate);

}  // namespace eigenwatch
