#pragma once

#include <cstdint>
#include <vector>

#include "io/file.h"

// Files of JSON Lines whose names put them in order.
namespace eigenwatch {

Path numbered_file(const Path& folder, std::uint64_t number);

// Oldest first.
std::vector<Path> numbered_files(const Path& folder);

}  // namespace eigenwatch
