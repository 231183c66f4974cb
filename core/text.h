#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "core/time.h"

// Formats lists, counts, times and numbers for messages.
namespace eigenwatch {

// "a, b and c", or past `most` names "a, b and 4 more".
std::string list_of(const std::vector<std::string>& names, std::size_t most = 8);

// "1 row", "12,000 rows".
std::string count_of(std::size_t count, std::string_view noun);

// RFC 3339 in UTC, with as many groups of three decimals as the time needs.
std::string format_time(Time time);
void append_time(Time time, std::string& text);

// "90 s", "5 min", "1.5 h".
std::string format_duration(Duration duration);

// Rows without times are given one second each, from 1970 on. This is the row's number, from 1.
inline long long row_number(Time time) {
  return std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count() + 1;
}

// "from … to …", by row number for samples that are not `timed`.
std::string format_range(Time from, Time to, bool timed);

// The shortest text that reads back as the same number.
void append_number(double value, std::string& out);

// Formats a value with only the digits that are significant at ± `precision`.
std::string format_reading(double value, double precision);

}  // namespace eigenwatch
