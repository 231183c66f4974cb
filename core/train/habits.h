#pragma once

#include <vector>

#include "core/model/model.h"
#include "core/train/training_set.h"

namespace eigenwatch {

// `residuals` are the sensor's held-out level residuals.
Habits learn_habits(const TrainingSet& set, Index sensor, const std::vector<float>& residuals);

}  // namespace eigenwatch
