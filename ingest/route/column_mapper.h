#pragma once

#include <optional>
#include <vector>

#include "core/align/aligner.h"

namespace eigenwatch {

// For each tag, its column in the output, or null if it is not wanted.
using Selection = std::vector<std::optional<std::size_t>>;

// Rearranges readings into the columns of a Selection.
class ColumnMapper {
 public:
  explicit ColumnMapper(Selection places = {});

  // Leaves no values if none of them is wanted. They are valid until the next call.
  void map_columns(Readings& readings) {
    if (readings.first + readings.values.size() > unmoved_) readings = move(readings);
  }

 private:
  Readings move(const Readings& from);

  Selection places_;
  std::size_t unmoved_ = 0;  // this many of the first tags stay where they are
  std::vector<double> values_;
};

}  // namespace eigenwatch
