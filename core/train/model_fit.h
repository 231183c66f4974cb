#pragma once

#include "core/model/model.h"
#include "core/train/options.h"
#include "core/train/stream_factor.h"

// Fits a whole model from a training set.
namespace eigenwatch {

struct ModelInputs {
  const FitOptions& options;
  const StreamFactor* stream = nullptr;  // where the training set is a sample of a longer stream
  const Model* prior = nullptr;          // the model that is being updated
};

// Screens the training set, finds its modes and fits each. `model` comes with a sensor for each column.
void fit_model(const ModelInputs& inputs, TrainingSet set, Model& model);

}  // namespace eigenwatch
