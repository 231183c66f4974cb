#pragma once

#include <string>
#include <vector>

#include "config/config.h"

namespace eigenwatch {

// Watches the config's assets until SIGTERM or SIGINT. Throws an Error if it cannot start.
void run_daemon(Config config);

// Loads all that the daemon would, and opens nothing. Returns a line for each asset, or throws an Error.
std::vector<std::string> check_daemon(const Config& config);

}  // namespace eigenwatch
