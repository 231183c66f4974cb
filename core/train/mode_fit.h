#pragma once

#include <vector>

#include "core/model/model.h"
#include "core/train/options.h"
#include "core/train/training_set.h"

// Fits the model of one operating mode.
namespace eigenwatch {

struct ModeInputs {
  const TrainingSet& set;  // screened
  const std::vector<Sensor>& sensors;
  const Vector& unit;
  const FitOptions& options;
  Duration period{};
  double thinning = 1;               // how many rows of the whole history each of these represents
  const Factor* all_rows = nullptr;  // where `set` is a sample of a longer stream: the factor of all of it
  const Mode* prior = nullptr;       // the mode that these rows are folded into
};

// Fits one mode's relations and PCA, and calibrates them out of sample.
Mode fit_mode(const ModeInputs& inputs);

}  // namespace eigenwatch
