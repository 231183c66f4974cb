#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "core/monitor/event.h"

namespace eigenwatch {

// How one sensor has departed from what the others imply.
struct Shape {
  std::optional<Fault> fault;
  std::size_t onset = 0;  // an index into the series
  double size = 0;        // the present offset, or the standard deviation of noise
  double baseline = 0;    // the residual just before the onset
  bool simple = false;    // whether the fault's form accounts for all of it, as with a failing instrument
  bool sharp = false;     // whether a bias came in one step that stands well clear of the noise
  bool swings = false;    // whether it moves smoothly far to both sides, as a process does
};

struct Departure {
  std::span<const float> level;   // the residuals, with unit variance in health; NaN where missing
  std::span<const float> change;  // the same in the change view
  std::size_t noticed = 0;        // where the evidence first passed its limit
  double memory = 0;              // a healthy residual's correlation with the one before
  bool scatter = false;           // whether the evidence is of scatter more than of an offset
};

// Tells bias, drift, noise and spikes apart by which form fits the series best.
Shape classify(const Departure& departure);

}  // namespace eigenwatch
