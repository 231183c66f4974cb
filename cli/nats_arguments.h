#pragma once

#include "cli/command.h"
#include "config/config.h"

namespace eigenwatch::cli {

inline bool is_nats(std::string_view endpoint) { return endpoint.starts_with("nats://"); }

// The fleet at this endpoint, with the name and credentials of any --config, and that config.
std::pair<NatsSettings, std::optional<Config>> cluster_settings_for(const std::string& endpoint,
                                                                    const Arguments& arguments);

}  // namespace eigenwatch::cli
