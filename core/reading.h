#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

// Special values of readings, and sets of sensors.
namespace eigenwatch {

// Sensors, by their indices in a model.
using SensorSet = std::vector<std::size_t>;

// A reading that was reported without a usable value.
constexpr double kNoValue = std::numeric_limits<double>::quiet_NaN();

// A sensor that a message did not mention. It is a NaN too, so past the aligner it counts as missing.
constexpr double kAbsent = std::bit_cast<double>(std::uint64_t{0x7ff8'0000'0000'0ab5});

// No instrument reads this much. Larger values are error codes such as the largest float.
constexpr double kAbsurd = 1e30;

inline bool contains(const SensorSet& set, std::size_t sensor) { return std::ranges::count(set, sensor) > 0; }

inline SensorSet with(SensorSet set, std::size_t sensor) {
  if (!contains(set, sensor)) set.push_back(sensor);
  return set;
}

inline SensorSet united(SensorSet set, const SensorSet& more) {
  for (const std::size_t sensor : more) set = with(std::move(set), sensor);
  return set;
}

inline SensorSet without(SensorSet set, std::size_t sensor) {
  std::erase(set, sensor);
  return set;
}

inline bool is_missing(double reading) { return std::isnan(reading); }

// Tells the kinds of NaN apart.
inline bool has_same_bits(double a, double b) {
  return std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b);
}

inline bool is_absent(double reading) { return has_same_bits(reading, kAbsent); }

}  // namespace eigenwatch
