#pragma once

#include <optional>
#include <vector>

#include "core/detect/noise_chart.h"
#include "core/detect/sample_scorer.h"

namespace eigenwatch {

// The limit on a jump, in standard deviations of the sensor's change residual.
double jump_limit(const PreparedMode& prepared, std::size_t sensor);

// Detects readings that jump from their own past while the other sensors do not. On a smooth sensor with few
// related ones, that is the only sign of a bias. Processes jump too, so each jump must then prove to be a
// step.
class JumpChart {
 public:
  struct Jump {
    std::size_t sensor = 0;
    SampleNumber sample = 0;
    SampleNumber due = 0;  // when enough samples will have followed to diagnose it
  };

  using State = std::vector<Jump>;

  explicit JumpChart(const PreparedMode& prepared);

  // Call once each sample is scored and added to the noise chart. Returns a jump that is due, if there is
  // one.
  std::optional<Jump> add(const SampleScorer& scorer, const NoiseChart& noise, const SensorSet& excluded,
                          SampleNumber now);

  [[nodiscard]] const State& state() const { return waiting_; }

  // Throws an Error if `saved` names a sensor that the model lacks.
  void restore(const State& saved);

 private:
  void note(const SampleScorer& scorer, const NoiseChart& noise, const SensorSet& excluded, SampleNumber now);

  Floats per_limit_;
  State waiting_;
};

}  // namespace eigenwatch
