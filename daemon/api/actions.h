#pragma once

#include "daemon/api/api_context.h"

namespace eigenwatch {

// Carries out an operator's action, and returns what was done once it is on the disk. Throws an Error
// that says why it is refused.
std::string perform(Action action, const ApiContext& api);

}  // namespace eigenwatch
