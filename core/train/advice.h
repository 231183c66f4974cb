#pragma once

#include <cstddef>

#include "core/model/views.h"

namespace eigenwatch {

// The share of a sensor's variance that the others explain in held-out data.
double share_explained(const Mode& mode, const Views& views, std::size_t sensor);

// Adds notes on what a fitted model cannot promise.
void add_advice(Model& model);

}  // namespace eigenwatch
