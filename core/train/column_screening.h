#pragma once

#include <string>
#include <vector>

#include "core/model/model.h"
#include "core/train/training_set.h"

// Screens training data one column at a time: what kind of tag it is, and which of its values are not
// readings.
namespace eigenwatch {

using Notes = std::vector<std::string>;

// For each column, the values such as -9999 that stand for "no reading".
std::vector<std::vector<double>> find_missing_codes(const TrainingSet& set, std::size_t threads);

// Beyond these a reading is too far from the bulk of its column to be a measurement.
struct PlausibleRange {
  double low = 0;
  double high = 0;

  [[nodiscard]] bool contains(double reading) const { return reading >= low && reading <= high; }
};
PlausibleRange plausible_range(std::vector<double> readings);

// The same test as Sensor::is_usable, for a column that has no model yet.
inline bool is_usable(double reading, const PlausibleRange& range, const std::vector<double>& missing_codes) {
  return range.contains(reading) && std::ranges::count(missing_codes, reading) == 0;
}

// Decides each sensor's role. Returns the columns worth keeping: not empty, and not counters.
std::vector<Index> assign_roles(const TrainingSet& set, std::vector<Sensor>& sensors, Notes& notes);

// How many missing readings in a row are more than this column's usual gaps.
std::uint32_t missing_limit(const TrainingSet& set, Index column);

}  // namespace eigenwatch
