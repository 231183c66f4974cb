#pragma once

#include <optional>

#include "core/diagnose/findings.h"
#include "core/diagnose/observations.h"

// What one sensor's recent history says of its fault.
namespace eigenwatch {

// Since when the sensor has held still, if that is well beyond its habit though short of its limit.
std::optional<SampleNumber> still_since(const Observations& seen, std::size_t sensor);

// Fits a form to the sensor's last `depth` samples.
SensorFault describe(const Observations& seen, std::size_t sensor, const SensorSet& excluded,
                     SampleNumber depth, double sign);

// Where the plant stood just before this sample, or its training if the history does not go back so far.
Baseline baseline_before(const Observations& seen, SampleNumber onset);

}  // namespace eigenwatch
