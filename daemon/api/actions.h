#pragma once

#include "daemon/api/api_context.h"

namespace eigenwatch {

// From a request's body. Throws an Error that names the key and the rule.
Action parse_action(const Json& request, Time now);

// Carries out an operator's action, and returns what was done once the audit log has it or has failed. Throws
// an Error that says why it is refused.
std::string perform(Action action, const ApiContext& api);

}  // namespace eigenwatch
