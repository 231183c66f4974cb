#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/linalg/factor.h"
#include "core/train/columns.h"
#include "core/train/reservoir.h"

namespace eigenwatch {

// The factor of a stream too long to hold, folded in window by window. It leaves out the rows that have
// a missing or wild reading, judged by a sample of the stream so far.
struct StreamFactor {
  static constexpr std::size_t kLanes = 2;

  std::array<Factor, kLanes> lanes;  // which take the windows in turn, so that several can be folded at once
  double offered = 0;
  std::vector<PlausibleRange> ranges;
  std::vector<std::vector<double>> codes;
  std::vector<bool> empty;        // now, and so filled with zeros
  std::vector<bool> ever_filled;  // with zeros

  void judge_by(const TrainingSet& sample, std::size_t threads);

  // Windows of different lanes may be added at the same time. The caller counts them in `offered`.
  void add(const Window& window);

  [[nodiscard]] Factor whole() const;

  // The factor of these columns, unless it left out too many rows to stand for the stream.
  [[nodiscard]] std::optional<Factor> of(const std::vector<Index>& columns) const;
};

}  // namespace eigenwatch
