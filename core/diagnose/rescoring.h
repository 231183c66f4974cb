#pragma once

#include <optional>
#include <vector>

#include "core/detect/sample_history.h"
#include "core/detect/sample_scorer.h"
#include "core/diagnose/shape.h"

namespace eigenwatch {

// The last samples, scored again with some sensors left out.
class Rescoring {
 public:
  // Records the residuals of the `traced` sensor, for shape().
  Rescoring(const PreparedMode& prepared, const History& history, const SensorSet& excluded,
            SampleNumber depth = History::kDepth, std::optional<std::size_t> traced = std::nullopt);

  [[nodiscard]] SampleNumber first() const { return first_; }

  [[nodiscard]] float last_score() const { return scores_.empty() ? 0 : scores_.back(); }

  // Whether the scores from this sample on are normal.
  [[nodiscard]] bool is_quiet_since(SampleNumber since) const;

  // The shape of the traced sensor's deviation, in its own units. `sign` is that of its offset, or 0 if it
  // may be noise.
  [[nodiscard]] Shape shape(double sign) const;

  // The scorer, in its state after the last sample.
  SampleScorer take_scorer() { return std::move(scorer_); }

 private:
  SampleScorer scorer_;
  SampleNumber first_;
  std::optional<std::size_t> traced_;
  std::vector<float> scores_;
  std::vector<float> level_;  // with unit variance for a healthy sensor
  std::vector<float> change_;
};

}  // namespace eigenwatch
