#pragma once

#include <string_view>

// The daemon's messages for its operator, on standard error: with a time on a terminal, and with a
// priority under systemd. Thread-safe.
namespace eigenwatch {

void log_info(std::string_view message);
void log_warning(std::string_view message);
void log_error(std::string_view message);

// Since the last call.
std::size_t take_dropped_line_count();

// From now on, only errors are written.
void log_only_errors();

}  // namespace eigenwatch
