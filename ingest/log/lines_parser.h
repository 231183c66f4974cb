#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "ingest/log/parsed.h"

namespace eigenwatch {

inline bool is_json_comment(std::string_view line) { return line.starts_with('#') || line.starts_with("//"); }

// Parses whole lines that are each a live message. With `asset`, messages that name another are passed
// over. Thread-safe.
Parsed parse_json_lines(std::string_view text, const std::optional<std::string>& asset);

}  // namespace eigenwatch
