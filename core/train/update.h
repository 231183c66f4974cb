#pragma once

#include <optional>

#include "core/model/model.h"
#include "core/train/training_set.h"

// Updates an existing model with new rows.
namespace eigenwatch {

// Starts `model` from the prior's modes. Throws an Error if its rows come at another period.
void adopt(const Model& prior, Model& model);

// The mode that the rows belong to, or null if they are a new one.
Mode* mode_to_update(const TrainingSet& set, std::optional<double> label, Model& model);

}  // namespace eigenwatch
