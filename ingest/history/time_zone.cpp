#include "ingest/history/time_zone.h"

#include <date/tz.h>

#include "core/error.h"
#include "io/timestamp.h"

namespace eigenwatch {

using namespace std::chrono;

TimeZone::TimeZone(const std::string& name) {
  try {
    zone_ = date::locate_zone(name);
    offset_to_ = Time::min();
  } catch (const std::runtime_error&) {
    const auto fixed = parse_offset(name);
    if (!fixed) throw Error("{} is not a known time zone; give one like Europe/Berlin, UTC or +01:00", name);
    offset_ = *fixed;
  }
}

TimeZone::Instants TimeZone::instants(Time local) {
  if (local >= offset_from_ && local <= offset_to_) return {.first = local - offset_};
  // The library's summer-time rules end in 2037, and the calendar repeats every 28 years.
  constexpr days kCycle(10227);
  Time asked = local;
  while (asked >= sys_days(2037y / January / 1)) asked -= kCycle;
  const date::local_info info =
      zone_->get_info(date::local_seconds(floor<seconds>(asked).time_since_epoch()));
  if (info.result == date::local_info::nonexistent) return {.count = 0};
  if (info.result == date::local_info::ambiguous)
    return {2, local - info.first.offset, local - info.second.offset};

  const auto whole = floor<seconds>(asked);
  offset_ = info.first.offset;
  offset_from_ = local - std::clamp<seconds>(whole - info.first.begin - days(1), 0s, days(30));
  offset_to_ = local + std::clamp<seconds>(info.first.end - whole - days(1), 0s, days(30));
  return {.first = local - offset_};
}

std::optional<Time> LocalClock::to_utc(Time local, TimeZone& zone) {
  const auto [count, first, second] = zone.instants(local);
  if (count == 0) return std::nullopt;
  Time time = first;
  if (count == 2 && last_) {
    const bool newest_first = step_ < 0s || (step_ == 0s && *last_ > second);
    const Time near = newest_first ? second : first;
    const bool passed = newest_first ? near > *last_ : near < *last_;
    const bool hourly_again = near == *last_ && !repeats_ && abs(step_) >= second - first;
    time = (passed || hourly_again) != newest_first ? second : first;
  }
  if (last_ && count == 1) repeats_ = time == *last_ || (repeats_ && step_ != 0s);
  if (last_ && time != *last_) step_ = elapsed(*last_, time);
  last_ = time;
  return time;
}

Time LocalClock::with_day(Time time_of_day) {
  if (last_of_day_ - time_of_day > 12h) days_ += 24h;
  last_of_day_ = time_of_day;
  return time_of_day + days_;
}

}  // namespace eigenwatch
