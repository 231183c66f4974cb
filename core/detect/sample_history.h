#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "core/reading.h"
#include "core/time.h"

namespace eigenwatch {

// A ring buffer of the most recent samples, for diagnosis.
struct History {
  static constexpr SampleNumber kDepth = 256;

  std::size_t sensors = 0;
  SampleNumber end = 0;      // the number of the next sample
  SampleNumber opening = 0;  // samples before this are no longer evidence
  std::vector<double> values;
  std::vector<Time> times;
  std::vector<std::uint8_t> follows;

  History() = default;
  explicit History(std::size_t sensor_count, SampleNumber next = 0)
      : sensors(sensor_count),
        end(next),
        opening(next),
        values(kDepth * sensor_count),
        times(kDepth),
        follows(kDepth) {}

  [[nodiscard]] bool fits(std::size_t sensor_count) const {
    return sensors == sensor_count && values.size() == kDepth * sensors && times.size() == kDepth &&
           follows.size() == kDepth && opening >= 0 && end >= opening;
  }

  [[nodiscard]] SampleNumber begin() const { return std::max(opening, end - kDepth); }
  [[nodiscard]] SampleNumber now() const { return end - 1; }
  [[nodiscard]] static std::size_t slot(SampleNumber number) {
    return static_cast<std::size_t>(number % kDepth);
  }
  [[nodiscard]] std::span<const double> sample(SampleNumber number) const {
    return {&values[slot(number) * sensors], sensors};
  }

  // Samples older than those kept are given the oldest time that is.
  [[nodiscard]] Time time(SampleNumber number) const {
    return times[slot(std::min(std::max(number, begin()), end - 1))];
  }

  // Like time(number), but extrapolates back from the oldest sample by `period`, if there is one.
  [[nodiscard]] Time time(SampleNumber number, Duration period) const {
    const SampleNumber earlier = std::max<SampleNumber>(begin() - number, 0);
    const Time oldest = time(number);
    return samples_in(elapsed(Time::min(), oldest), period) > earlier ? oldest - earlier * period : oldest;
  }

  // Adds a sample, and returns its values for the caller to fill.
  std::span<double> push(Time time, bool follows_last) {
    const std::size_t at = slot(end++);
    times[at] = time;
    follows[at] = follows_last ? 1 : 0;
    return {&values[at * sensors], sensors};
  }

  [[nodiscard]] double reading(SampleNumber number, std::size_t sensor) const {
    return sample(number)[sensor];
  }

  // A recovered sensor's faulty readings must not count against it, or its neighbours, again.
  void blank(std::size_t sensor, SampleNumber before) {
    for (SampleNumber number = begin(); number < before; ++number)
      values[slot(number) * sensors + sensor] = kNoValue;
  }
};

}  // namespace eigenwatch
