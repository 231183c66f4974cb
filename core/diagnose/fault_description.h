#pragma once

#include <optional>

#include "core/diagnose/findings.h"
#include "core/diagnose/observations.h"

// Describes one sensor's fault from its recent history.
namespace eigenwatch {

// When the sensor stopped changing, if it has been constant for much longer than usual, even below its stuck
// limit.
std::optional<SampleNumber> still_since(const Observations& seen, std::size_t sensor);

// Fits a fault's shape to the sensor's last `depth` samples.
SensorFault describe(const Observations& seen, std::size_t sensor, const SensorSet& excluded,
                     SampleNumber depth, double sign);

// The plant's state just before this sample. Empty, meaning training, if the history does not go back so far.
Baseline baseline_before(const Observations& seen, SampleNumber onset);

}  // namespace eigenwatch
