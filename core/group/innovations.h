#pragma once

#include "core/train/training_set.h"

namespace eigenwatch {

// What each tag's readings add to its own past and to its usual day. Trends and cycles are foreseeable, so
// they are gone from these, and chance affinities between them are as small as those of white noise.
struct Innovations {
  Matrix columns;   // each of length 1 about a mean of 0, or all zeros
  double rows = 0;  // how many independent ones they amount to
};

// `step` is the time between rows, or zero if they have no times.
Innovations innovations_of(const TrainingSet& set, Duration step, std::size_t threads);

}  // namespace eigenwatch
