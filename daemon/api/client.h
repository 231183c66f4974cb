#pragma once

#include <map>
#include <string>

#include "io/file.h"
#include "io/json.h"

namespace eigenwatch {

// These ask the daemon that has this state folder, and throw an Error with its reason if it refuses.
Json get_from_daemon(const Path& state_dir, const std::string& path,
                     const std::map<std::string, std::string>& query);
Json post_to_daemon(const Path& state_dir, const std::string& path, const Json& body);

}  // namespace eigenwatch
