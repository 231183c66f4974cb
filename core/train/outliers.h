#pragma once

#include <vector>

#include "core/train/columns.h"
#include "core/train/options.h"

// Screening rows: what a model must not learn as normal.
namespace eigenwatch {

// Removes values that are no measurements: absurd, far outside their column, frozen or stuck.
// Returns whether any of them could not have been told from a good one by its size alone.
bool remove_bad_data(TrainingSet& set, const std::vector<Sensor>& sensors, const FitOptions& options,
                     Notes& notes);

// Removes spikes, and rare stretches in which the sensors disagree far more than usual. What keeps coming
// back is the plant's nature, and stays. `unit` is each sensor's spread, or 0 to pass over it.
// Returns how many rows it touched.
Index remove_outliers(TrainingSet& set, const std::vector<Sensor>& sensors, const Vector& unit,
                      const FitOptions& options, Notes& notes);

}  // namespace eigenwatch
