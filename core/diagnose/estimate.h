#pragma once

#include "core/diagnose/findings.h"
#include "core/diagnose/observations.h"

// Estimates what a sensor should read, from the other sensors.
namespace eigenwatch {

// What a sensor should read, less its offset, and twice the standard error of that.
struct Estimate {
  double value = kNoValue;
  double uncertainty = kNoValue;
};

// The estimate for the newest sample. `fault` is the sensor's own fault, if it has one.
Estimate estimate_of(const Observations& seen, std::size_t sensor, const SensorFault* fault);

// The estimate that would apply if `sensor`, and not `suspect`, were the faulty one.
Estimate estimate_instead(const Observations& seen, std::size_t sensor, std::size_t suspect);

// Whether the sensor's estimate rests on readings beyond the trained range, where the relations may not hold.
bool is_extrapolated(const Observations& seen, std::size_t sensor, double estimate);

}  // namespace eigenwatch
