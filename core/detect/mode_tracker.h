#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/detect/prepared_mode.h"

namespace eigenwatch {

using PreparedModes = std::vector<std::shared_ptr<const PreparedMode>>;

// Follows which of a model's modes the asset is in.
class ModeTracker {
 public:
  struct State {
    std::size_t current = 0;
    std::vector<double> lead;             // of each other mode over the current one
    std::int64_t transition_samples = 0;  // samples that the present change of mode has taken
    std::int64_t settled = 0;             // samples since the last one that was between modes
    bool arriving = false;
  };

  // The modes must outlive this.
  explicit ModeTracker(const PreparedModes& modes);

  [[nodiscard]] std::size_t current() const { return state_.current; }

  // The mode with this value of the mode column, if training saw it.
  [[nodiscard]] std::optional<std::size_t> labelled(double label) const;

  void switch_to(std::size_t mode);

  // Compares the modes on a sample whose score is past the limit, and switches to one that fits clearly
  // better. Returns whether the sample lies on the way from the previous mode to another.
  bool choose(std::span<const double> sample, const SensorSet& excluded);

  // Whether the asset is between two modes, where no limits apply. That lasts no longer than it did in
  // training.
  bool is_changing(float score, bool is_heading);

  [[nodiscard]] const State& state() const { return state_; }

  // Throws an Error if `saved` is of another model.
  void restore(State saved);

 private:
  double misfit(std::size_t mode, std::span<const double> sample, const SensorSet& excluded);
  bool heads_for(std::size_t mode, std::span<const double> sample, const SensorSet& excluded);

  const PreparedModes* modes_;
  State state_;
  std::vector<Reconstruction> solvers_;
  Floats sample_;
  Floats way_;
  Floats rest_;
};

}  // namespace eigenwatch
