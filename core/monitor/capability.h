#pragma once

#include <string_view>
#include <vector>

#include "core/monitor/prepared_model.h"

namespace eigenwatch {

// What a new model can find in one sensor. Sizes are in its own units, and NaN where it finds nothing.
struct Capability {
  std::string_view role;        // as the model has it, or "unrelated" where the others say little about it
  double explained = kNoValue;  // the share of its variance that the others explain in held-out data
  double estimate_error = kNoValue;  // twice the standard error of what they imply
  double smallest_step = kNoValue;
  double smallest_drift = kNoValue;  // how far it must have drifted, however slowly
};

std::vector<Capability> capabilities(const PreparedModel& prepared, std::size_t mode);

// The notes of its fit, and what a refit would add if it is from before the offset charts.
std::vector<std::string> notes_on(const Model& model);

}  // namespace eigenwatch
