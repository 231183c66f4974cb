#pragma once

#include "core/train/training_set.h"

namespace eigenwatch {

// Each tag's innovations: what its own past and its daily cycle do not predict. Trends and cycles are
// predictable and so are removed, which makes chance correlations as small as those of white noise.
struct Innovations {
  Matrix columns;   // each of length 1 about a mean of 0, or all zeros
  double rows = 0;  // the effective number of independent rows
};

// `step` is the time between rows, or zero if they have no times.
Innovations innovations_of(const TrainingSet& set, Duration step, std::size_t threads);

}  // namespace eigenwatch
