#pragma once

#include <optional>
#include <vector>

#include "core/model/factor.h"
#include "core/train/columns.h"
#include "core/train/reservoir.h"

namespace eigenwatch {

// The factor of a stream too long to hold, folded in window by window. It leaves out the rows that have
// a missing or wild reading, judged by a sample of the stream so far.
class StreamFactor {
 public:
  explicit StreamFactor(Index columns) : factor_(columns) {}

  void judge_by(const TrainingSet& sample);
  void add(const Window& window);

  // The factor of these columns, unless it left out too many rows to stand for the stream.
  [[nodiscard]] std::optional<Factor> of(const std::vector<Index>& columns) const;

 private:
  Factor factor_;
  double offered_ = 0;
  std::vector<PlausibleRange> ranges_;
  std::vector<std::vector<double>> codes_;
  std::vector<bool> empty_;        // now, and so filled with zeros
  std::vector<bool> ever_filled_;  // with zeros
};

}  // namespace eigenwatch
