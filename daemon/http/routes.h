#pragma once

#include "daemon/http/api_context.h"
#include "daemon/http/server.h"

namespace eigenwatch {

// All that the daemon answers over HTTP, as docs/api.md lists it.
std::vector<Route> api_routes(ApiContext api);

}  // namespace eigenwatch
