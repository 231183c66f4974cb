#pragma once

#include <string_view>

#include "ingest/history/options.h"
#include "ingest/history/parsed_chunk.h"

// Parses a history file that is a recording of sensor messages, one per line.
namespace eigenwatch {

inline bool is_json_comment(std::string_view line) { return line.starts_with('#') || line.starts_with("//"); }

// Parses whole lines of JSON Lines, each of which is a sensor message. Thread-safe.
ParsedChunk parse_json_lines(std::string_view text, const HistoryOptions& options);

}  // namespace eigenwatch
