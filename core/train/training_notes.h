#pragma once

#include <cstddef>

#include "core/residual/views.h"

namespace eigenwatch {

// Whether the mode had enough rows for its held-out false alarms to mean anything.
bool shows_false_alarms(const Model& model, const Mode& mode);

// Adds notes on what a fitted model cannot promise.
void add_advice(Model& model);

}  // namespace eigenwatch
