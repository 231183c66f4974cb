#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "core/enum_names.h"
#include "core/time.h"

// Parses times and durations, in the many forms that people and programs write them.
namespace eigenwatch {

// The years that can be parsed. Nanoseconds since 1970 in 64 bits reach a little further than these.
constexpr int kFirstYear = 1690;
constexpr int kLastYear = 2248;

// The nearest time that parse_time() can read back.
constexpr Time clamp_to_parsable(Time time) {
  using std::chrono::sys_days, std::chrono::year;
  return std::clamp<Time>(time, sys_days(year(kFirstYear) / 1 / 1),
                          sys_days(year(kLastYear + 1) / 1 / 1) - Duration(1));
}

enum class DateOrder { kDmy, kMdy, kYmd };
template <>
inline constexpr auto kNames<DateOrder> = std::to_array<std::string_view>({"dmy", "mdy", "ymd"});
inline constexpr std::array kDateOrders{DateOrder::kDmy, DateOrder::kMdy, DateOrder::kYmd};

// The fields of a date, a time of day, or both, before the date order and the time zone are applied.
struct ParsedTimestamp {
  bool has_date = false;
  std::array<int, 3> date{};       // as written
  std::optional<DateOrder> order;  // set if the format is unambiguous
  bool year_last = false;          // which rules out ymd
  std::optional<Duration> clock;
  std::optional<std::chrono::minutes> offset;  // from UTC

  // Reads the date in `assumed` order if it has none of its own. Null if there is no such date.
  // The result is UTC if the stamp has an offset, and otherwise the local time as if it were UTC.
  [[nodiscard]] std::optional<Time> resolve(DateOrder assumed) const;
};

std::optional<ParsedTimestamp> parse_stamp(std::string_view text);

// "202603010800" as "20260301T080000", which parse_stamp reads.
std::string expand_compact(std::string_view digits);

// An offset such as "+01:00", "GMT-5" or "UTC".
std::optional<std::chrono::minutes> parse_offset(std::string_view text);

// A decimal number of `unit`s since 1970, exact to the nanosecond.
std::optional<Time> parse_count(std::string_view text, Duration unit);

// Seconds, milliseconds, microseconds or nanoseconds: whichever puts `count` before the year 5138.
Duration epoch_unit(double count);

// Parses a timestamp with an unambiguous date order, as UTC if it has no offset, or a count since 1970.
std::optional<Time> parse_time(std::string_view text);

// "500ms", "30s", "5m", "1.5h", "2d", or a number of seconds.
std::optional<Duration> parse_duration(std::string_view text);

}  // namespace eigenwatch
