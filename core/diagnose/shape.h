#pragma once

#include <cstddef>
#include <span>

#include "core/diagnose/fault.h"

namespace eigenwatch {

// How one sensor has departed from what the others imply.
struct Shape {
  Fault fault = Fault::kBias;
  std::size_t onset = 0;  // an index into the series
  double size = 0;        // the present offset, or the standard deviation of noise
  double baseline = 0;    // the residual just before the onset
  bool is_clear = false;  // whether the shape is significant: an offset against scatter, noise against swings
  bool is_plain = false;  // whether the shape explains all of the change
  bool is_sharp = false;  // whether a bias came in one step that stands well clear of the noise
};

struct Departure {
  std::span<const float> level;   // residuals, of unit variance if healthy; NaN where missing
  std::span<const float> change;  // the same in the change view
  double memory = 0;              // a healthy residual's correlation with the one before
  double sign = 0;                // of the offset, where that is known
};

// Tells bias, drift, noise and spikes apart by which shape fits the series best.
Shape classify(const Departure& departure);

}  // namespace eigenwatch
