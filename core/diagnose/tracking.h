#pragma once

#include <optional>

#include "core/diagnose/findings.h"
#include "core/diagnose/observations.h"

// Tracks a fault for as long as it lasts. Its offset is measured from the plant's state before it, and
// compared with how far a healthy sensor could have moved since.
namespace eigenwatch {

enum class FaultStatus {
  kUnclear,    // it can be neither confirmed nor ruled out
  kConfirmed,  // it stands out from ordinary movement
  kRecovered,
};

// Call with each chart that has a new window. Updates the fault's `size` and `calm`.
FaultStatus follow(const Observations& seen, OffsetChart& chart, SensorFault& fault);

// Like follow(), for a fault that only the sample score has seen and that is too faint for the charts.
FaultStatus follow_score(const Observations& seen, const OffsetChart& chart, SensorFault& fault);

// Like follow(), for a span error. Neither the fault nor a repair shows while the plant is where its offset
// is small. Once the readings no longer fit a span error, the fault is tracked as an ordinary offset again.
FaultStatus follow_span(const Observations& seen, const OffsetChart& chart, SensorFault& fault);

// Whether this step of the faulty sensor has taken its offset away.
bool is_repair(const Observations& seen, const SensorFault& step, const SensorFault& fault);

// The fault's offset over the samples from `first` on, in the sensor's own units.
double offset_since(const Observations& seen, SampleNumber first, const SensorFault& fault);

// Whether any of these sensors still stands out from where it was at the baseline.
bool stand_out(const Observations& seen, const Baseline& baseline, const std::vector<Effect>& effects);

// The chart whose relations apply over the time since the baseline, and the vector that it compares with.
OffsetChart& chart_for(const Observations& seen, const Baseline& baseline);
const Floats& reference_of(const Observations& seen, const Baseline& baseline);

// A sensor's offset from the model, and how fast that is changing, in its own units. NaN while unknown.
struct Calibration {
  double offset = kNoValue;
  double uncertainty = kNoValue;  // twice its standard error
  double rate = kNoValue;         // in each sample
};

std::vector<Calibration> calibrations(const Observations& seen);

}  // namespace eigenwatch
