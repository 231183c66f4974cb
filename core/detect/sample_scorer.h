#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/detect/prepared_mode.h"

namespace eigenwatch {

// Gives each sample of a stream its score under one mode, at the model's false-alarm rate.
class SampleScorer {
 public:
  struct State {
    Floats lags;
    Evidence evidence;
  };

  // The mode must outlive this.
  explicit SampleScorer(const PreparedMode& prepared);

  // The score of the sensors that are not `excluded`. Evidence on those is kept, but does not count.
  float step(std::span<const double> sample, const SensorSet& excluded);

  // Marks a gap before the next sample.
  void interrupt() { state_.lags = no_past_; }
  void forget(std::size_t sensor) { state_.evidence.forget(sensor); }

  [[nodiscard]] const Evidence& evidence() const { return state_.evidence; }
  [[nodiscard]] const State& state() const { return state_; }

  // Throws an Error if `saved` is of another width.
  void restore(State saved);

  // The functions below give the results of the last step().
  [[nodiscard]] const float* standardized() const { return standardized_.data(); }
  [[nodiscard]] const Residuals& residuals(View view) const { return residuals_[view]; }
  [[nodiscard]] float residual(View view, std::size_t sensor) const;

  // 1 for each sensor that was not excluded; and the same for only those that count in the score.
  [[nodiscard]] const Floats& trusted() const { return trusted_; }
  [[nodiscard]] const Floats& counted() const { return counted_; }

  // The sensor that jumped furthest, if that was past its limit.
  [[nodiscard]] std::optional<std::size_t> jumped() const;

  // What the trusted others imply, and its standard error, in the sensor's own units.
  [[nodiscard]] double estimate(std::size_t sensor) const;
  [[nodiscard]] double spread(std::size_t sensor) const;

  // T² and SPE of the sample, with estimates for what is missing.
  PcaStatistics pca_statistics(std::span<const double> sample);

  [[nodiscard]] const std::vector<double>& completed() const { return complete_; }  // see pca_statistics()

  [[nodiscard]] const PreparedMode& prepared() const { return *prepared_; }

 private:
  const PreparedMode* prepared_;
  ViewSolver solver_;
  Floats no_past_;
  State state_;
  ViewResiduals residuals_;
  Floats standardized_;
  SensorSet counted_without_;
  Floats trusted_;
  Floats counted_;
  SensorSet retired_;
  Vector work_;
  std::vector<double> complete_;
};

}  // namespace eigenwatch
