#pragma once

#include <vector>

#include "core/model/model.h"
#include "core/train/training_set.h"

namespace eigenwatch {

// Measures how a healthy sensor behaves. `residuals` are its held-out level residuals, and `jumps` its
// changes as student_sizes() gives them.
SensorProfile profile_sensor(const TrainingSet& set, Index sensor, const std::vector<float>& residuals,
                             std::vector<float> jumps);

}  // namespace eigenwatch
