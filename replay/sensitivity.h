#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/monitor/monitor.h"
#include "core/train/training_set.h"

namespace eigenwatch {

// Finds the smallest bias that would be detected on each sensor, by injecting biases into stretches of the
// user's own history that had no alert.
class Sensitivity {
 public:
  static constexpr Index kLeadIn = 50;
  static constexpr Index kFaultLength = 100;  // a bias must be named within this many samples

  explicit Sensitivity(std::shared_ptr<const PreparedModel> model) : model_(std::move(model)) {}

  // Call with each sample of a replay. Keeps a few stretches without an alert, spread over the history.
  void observe(const Sample& sample, const Assessment& assessment);

  [[nodiscard]] std::size_t stretches() const { return stretches_.size(); }

  // For each sensor, in its own units: the smallest bias that is named in three trials out of four. Null if
  // the sensor is not checked, or if even ten standard deviations are missed.
  [[nodiscard]] std::vector<std::optional<double>> smallest_biases() const;

 private:
  using Stretch = std::vector<double>;

  [[nodiscard]] bool is_caught(std::size_t sensor, double bias) const;
  [[nodiscard]] std::optional<double> smallest_bias(std::size_t sensor) const;

  std::shared_ptr<const PreparedModel> model_;
  std::vector<Stretch> stretches_;
  Stretch open_;
  std::size_t seen_ = 0;
  std::size_t stride_ = 1;
};

}  // namespace eigenwatch
