#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/diagnose/fault.h"
#include "core/linalg/kernels.h"
#include "core/model/charts.h"
#include "core/reading.h"
#include "core/time.h"

// What a diagnosis can find. Sizes are in the sensors' own units.
namespace eigenwatch {

// The plant's state before a fault, from which the fault's offset is measured.
struct Baseline {
  Floats average;  // standardized; empty where the fault is measured from training
  std::size_t mode = 0;
  SampleNumber sample = 0;
  Chart chart = Chart::kLevel;  // the chart that measures the fault from training
};

// An offset that grows with the true value, as from a wrong range or a worn element.
struct SpanError {
  double slope = 0;  // the gain less 1
  double intercept = 0;

  [[nodiscard]] double offset_at(double value) const { return slope * value + intercept; }
};

// One sensor disagrees with the others.
struct SensorFault {
  std::size_t sensor = 0;
  SensorSet lookalikes;  // sensors whose failure would explain the evidence about as well
  Fault fault = Fault::kBias;
  SampleNumber onset = 0;
  double size = 0;
  double earlier_offset = 0;  // its reading less its estimate, just before the onset
  bool is_sharp = false;      // it came in one step, as only an instrument's fault does
  bool is_proven = false;     // the jump chart saw that step, with the sensor level before and after
  bool is_plain = false;      // a step or a ramp accounts for all of it
  bool is_scored = false;     // the sample score sees it too
  float noise = 0;            // its highest score in the noise chart
  Baseline baseline;
  std::optional<SpanError> span;  // `size` is then its offset when that last showed
  std::int64_t calm = 0;          // samples for which it has been gone
};

// How a change of the process shows in one sensor.
struct Effect {
  std::size_t sensor = 0;
  double size = 0;
};

}  // namespace eigenwatch
