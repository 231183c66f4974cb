#pragma once

#include <cstdint>
#include <vector>

#include "core/train/training_set.h"

namespace eigenwatch {

// Consecutive rows of a stream, the unit in which training takes it.
struct Window {
  static constexpr Index kRows = 512;

  std::uint64_t number = 0;
  std::vector<double> values;
  std::vector<Time> times;
  std::vector<bool> follows;

  [[nodiscard]] Index size() const { return std::ssize(times); }
  [[nodiscard]] Eigen::Map<const Rows> rows() const {
    return {values.data(), size(), std::ssize(values) / size()};
  }
};

// Keeps a bounded number of a stream's windows, spread evenly over all of it.
class Reservoir {
 public:
  explicit Reservoir(std::size_t most_windows) : capacity_(most_windows) {}

  [[nodiscard]] bool full() const { return windows_.size() == capacity_; }
  [[nodiscard]] const std::vector<Window>& windows() const { return windows_; }

  void offer(const Window& window);

  // The kept windows, and then `last`.
  [[nodiscard]] TrainingSet assemble(const Window& last, Index columns) const;

 private:
  std::size_t capacity_;
  std::vector<Window> windows_;  // in order
};

}  // namespace eigenwatch
