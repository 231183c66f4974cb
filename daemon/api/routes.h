#pragma once

#include "daemon/api/api_context.h"
#include "daemon/api/server.h"

namespace eigenwatch {

// All that the daemon answers over HTTP, as docs/api.md lists it.
std::vector<Route> api_routes(const ApiContext& api);

}  // namespace eigenwatch
