#pragma once

#include <cstdint>
#include <vector>

#include "core/train/column_screening.h"

// Finds a plant's operating modes in the training rows.
namespace eigenwatch {

// Which mode each training row belongs to.
struct Partition {
  static constexpr int kNone = -1;

  std::vector<int> mode_of;  // kNone for rows that belong to no mode
  int modes = 0;
  std::vector<double> labels;    // each mode's value in the mode column, if there is one
  std::uint32_t transition = 0;  // how many samples a change of mode may take

  [[nodiscard]] std::vector<bool> members(int mode) const;
};

// The fewest rows that can support a mode beside others.
Index least_mode_rows(Index sensors);

// Finds operating conditions with empty space between them, in which the plant dwells. A continuum stays
// one mode. `rows` are complete and standardized.
Partition cluster_modes(const TrainingSet& set, const Rows& rows, int max_modes, bool timed, Notes& notes);

// A mode for each value of one column.
Partition modes_from_column(const TrainingSet& set, const Rows& rows, Index column, const std::string& name,
                            Notes& notes);

}  // namespace eigenwatch
