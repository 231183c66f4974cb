#pragma once

#include "core/model/model.h"

namespace eigenwatch {

// A stand-in for a model that cannot be read. It knows no relations, so only the raw checks apply: missing,
// absurd and silent data, and for the sensors that are `lively`, stuck readings.
Model raw_checks_model(const std::vector<std::string>& names, const std::vector<bool>& lively,
                       Duration period);

}  // namespace eigenwatch
