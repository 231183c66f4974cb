#pragma once

#include <vector>

#include "core/diagnose/findings.h"
#include "core/diagnose/observations.h"

// Diagnoses two sensors that fail together.
namespace eigenwatch {

// Steps in two sensors at once can look much like one in a third. Returns the two that explain this step
// best, if both did step. Another pair that explains about as much is named with them.
std::vector<SensorFault> weigh_pairs(const Observations& seen, const SensorFault& step);

}  // namespace eigenwatch
