#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "ingest/log/parsed.h"

namespace eigenwatch {

// Parses whole lines that are each a live message. With `asset`, messages that name another are passed
// over. Thread-safe.
Parsed parse_json_lines(std::string_view text, const std::optional<std::string>& asset);

}  // namespace eigenwatch
