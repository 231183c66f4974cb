#pragma once

#include <vector>

#include "core/train/column_screening.h"
#include "core/train/options.h"

// Screens the training rows for what a model must not learn as normal.
namespace eigenwatch {

// Removes values that are not measurements: impossible, far outside their column's range, frozen or stuck.
// Returns whether any of them could not have been recognized by its size alone.
bool remove_bad_data(TrainingSet& set, const std::vector<Sensor>& sensors, const FitOptions& options,
                     Notes& notes);

// Removes spikes, and rare stretches in which the sensors disagree far more than usual. Deviations that recur
// are normal for the plant, and stay. `unit` is each sensor's spread, or 0 to skip it. Returns how many rows
// it changed.
Index remove_outliers(TrainingSet& set, const std::vector<Sensor>& sensors, const Vector& unit,
                      const FitOptions& options, Notes& notes);

}  // namespace eigenwatch
