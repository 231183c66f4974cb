#pragma once

#include <optional>
#include <string>

#include "io/file.h"
#include "io/json.h"

namespace eigenwatch {

// Where a running daemon says that it listens, and the token for its API.
Path endpoints_file(const Path& state_dir);
Path token_file(const Path& state_dir);

// Asks the daemon that has this state folder: a GET, or with `body` a POST. Throws an Error with the
// daemon's reason if it refuses.
Json call_daemon(const Path& state_dir, const std::string& path,
                 const std::optional<Json>& body = std::nullopt);

}  // namespace eigenwatch
