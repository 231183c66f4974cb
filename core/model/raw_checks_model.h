#pragma once

#include "core/model/model.h"

namespace eigenwatch {

// A substitute for a model that cannot be read. It has no relations, so only the raw checks apply: missing
// and impossible readings, silence, and stuck readings on the sensors marked in `varies`.
Model raw_checks_model(const std::vector<std::string>& names, const std::vector<bool>& varies,
                       Duration period);

}  // namespace eigenwatch
