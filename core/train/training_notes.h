#pragma once

#include <cstddef>

#include "core/residual/views.h"

// Notes for the user on the limitations of a fitted model.
namespace eigenwatch {

// Whether the mode had enough rows for its held-out false alarms to mean anything.
bool shows_false_alarms(const Model& model, const Mode& mode);

// Adds notes on too few rows, weakly related sensors and curved relations.
void add_training_notes(Model& model);

}  // namespace eigenwatch
