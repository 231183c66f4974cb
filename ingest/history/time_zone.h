#pragma once

#include <optional>
#include <string>

#include "core/time.h"

namespace date {
class time_zone;
}

namespace eigenwatch {

// A time zone, by name or as a fixed offset such as +01:00. The constructor throws an Error for an unknown
// one.
class TimeZone {
 public:
  explicit TimeZone(const std::string& name);

  // The one, two or no instants at which the local clock showed this.
  struct Instants {
    int count = 1;
    Time first;
    Time second;
  };
  Instants instants(Time local);

 private:
  const date::time_zone* zone_ = nullptr;
  Duration offset_{};
  Time offset_from_ = Time::min();  // the local times for which `offset_` is known to hold
  Time offset_to_ = Time::max();
};

// Turns one series of local times into UTC, so that the repeated hour at the end of summer time keeps
// its order.
class LocalClock {
 public:
  // Null for a time that the zone skips.
  std::optional<Time> to_utc(Time local, TimeZone& zone);

  // For times of day without a date: counts the midnights.
  Time with_day(Time time_of_day);

 private:
  std::optional<Time> last_;
  Duration step_{};       // the last that was not zero
  bool repeats_ = false;  // whether this series gives a timestamp to several rows
  Duration days_{};
  Time last_of_day_;
};

}  // namespace eigenwatch
