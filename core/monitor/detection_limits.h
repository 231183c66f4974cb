#pragma once

#include <string_view>
#include <vector>

#include "core/monitor/prepared_model.h"

namespace eigenwatch {

// What a new model can detect in one sensor. Sizes are in the sensor's units, and NaN where it detects
// nothing.
struct Capability {
  std::string_view role;             // the model's role, or "unrelated" if the others predict it poorly
  double explained = kNoValue;       // the share of its variance that the others explain in held-out data
  double estimate_error = kNoValue;  // twice the standard error of what they imply
  double smallest_step = kNoValue;
  double smallest_drift = kNoValue;  // how far it must have drifted, however slowly
};

std::vector<Capability> capabilities(const PreparedModel& prepared, std::size_t mode);

// The model's notes. For a model from before the offset charts, also a note on what a new fit would add.
std::vector<std::string> notes_on(const Model& model);

}  // namespace eigenwatch
