#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/linalg/factor.h"
#include "core/train/column_screening.h"
#include "core/train/reservoir.h"

namespace eigenwatch {

// The factor of a stream too long to keep in memory, folded in window by window. It leaves out rows with a
// missing or implausible reading, as judged from a sample of the stream so far.
struct StreamFactor {
  static constexpr std::size_t kLanes = 2;

  std::array<Factor, kLanes> lanes;  // which take the windows in turn, so that several can be folded at once
  double offered = 0;
  std::vector<PlausibleRange> ranges;
  std::vector<std::vector<double>> codes;
  std::vector<bool> empty;        // columns that are empty so far, and are filled with zeros
  std::vector<bool> ever_filled;  // columns that were ever filled with zeros

  void learn_screening(const TrainingSet& sample, std::size_t threads);

  // Windows of different lanes may be added at the same time. The caller counts them in `offered`.
  void add(const Window& window);

  [[nodiscard]] Factor whole() const;

  // The factor of these columns, unless too many rows were left out for it to represent the stream.
  [[nodiscard]] std::optional<Factor> of(const std::vector<Index>& columns) const;
};

}  // namespace eigenwatch
