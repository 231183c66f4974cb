#pragma once

#include <vector>

#include "core/diagnose/findings.h"
#include "core/diagnose/observations.h"

// How a change of the process shows in each sensor.
namespace eigenwatch {

// The sensors that have departed most from the others since the baseline, worst first.
std::vector<Effect> effects_since(const Observations& seen, const Baseline& baseline, SampleNumber onset);

}  // namespace eigenwatch
