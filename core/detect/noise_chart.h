#pragma once

#include <optional>

#include "core/detect/sample_scorer.h"

namespace eigenwatch {

// Tracks how much each sensor's readings jitter from one sample to the next. It compares that with the
// sensor's usual jitter and with the other sensors, because an unsteady plant makes them all jitter.
class NoiseChart {
 public:
  struct State {
    Floats sums;
    int filled = 0;
    Floats recent;  // the mean size of the change residual
    Floats usual;
  };

  explicit NoiseChart(const PreparedMode& prepared);

  // Call once each sample is scored. Returns whether the noise scores were updated.
  bool add(const SampleScorer& scorer);

  // The last sample's change residuals over their Student scales, or 0 where it had none.
  [[nodiscard]] const Floats& sizes() const { return sizes_; }

  void forget(std::size_t sensor) { state_.recent[sensor] = state_.usual[sensor]; }

  // 0 for the usual jitter, and 1 at the limit.
  [[nodiscard]] float score(std::size_t sensor) const;

  // The sensor's recent usual jitter, as a multiple of that in training.
  [[nodiscard]] float unrest(std::size_t sensor) const { return state_.usual[sensor] / trained_[sensor]; }

  // The trusted sensor that jitters most, if that is enough for an advisory.
  [[nodiscard]] std::optional<std::size_t> worst(const SensorSet& excluded) const;

  [[nodiscard]] const State& state() const { return state_; }

  // Throws an Error if `saved` is of another width.
  void restore(State saved);

 private:
  void close_block(const Floats& counted);

  const PreparedMode* prepared_;
  Floats trained_;   // the usual size in training
  Floats headroom_;  // the limit, as a multiple of the usual
  Floats reach_;     // the most that one sample counts for
  State state_;
  Floats sizes_;
  bool any_beyond_ = false;
};

}  // namespace eigenwatch
