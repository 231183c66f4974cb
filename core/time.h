#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>

namespace eigenwatch {

// Times and durations. The core never reads a clock: every time comes in with the data.
using Duration = std::chrono::nanoseconds;
using Time = std::chrono::sys_time<Duration>;

// Samples are numbered from 0, in the order they were scored.
using SampleNumber = std::int64_t;

// The longest period or setting. Anything longer is a mistake, and would overflow where it is multiplied.
constexpr Duration kLongestDuration = std::chrono::days(366);

inline double to_seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }

// Times far apart overflow a plain difference, and one wild timestamp must not do that.
inline Duration elapsed(Time from, Time to) {
  Duration::rep difference = 0;
  if (__builtin_sub_overflow(to.time_since_epoch().count(), from.time_since_epoch().count(), &difference)) {
    return to > from ? Duration::max() : Duration::min();
  }
  return Duration(difference);
}

// How many whole periods fit in `span`, or 0 if there is no period.
constexpr SampleNumber samples_in(Duration span, Duration period) {
  return period > Duration::zero() ? span / period : 0;
}

// After this long without a sample an asset counts as silent, unless its user sets another limit.
constexpr Duration default_silence_limit(Duration period) {
  return period > Duration::zero() ? std::max<Duration>(10 * period, std::chrono::seconds(5))
                                   : Duration::zero();
}

}  // namespace eigenwatch
