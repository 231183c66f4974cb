#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/train/reservoir.h"

namespace eigenwatch {

// An even sample of a history's rows, and of their means over ever longer blocks, in bounded memory.
class Sketch {
 public:
  // Each scale's blocks are this many of the one before.
  static constexpr int kBlock = 4;

  Sketch(Index columns, std::size_t scales, Duration period);

  void add(Time time, std::span<const double> sample);

  [[nodiscard]] std::size_t scales() const { return scales_.size(); }
  [[nodiscard]] Duration step(std::size_t scale) const { return period_ * (1 << (2 * scale)); }
  [[nodiscard]] TrainingSet rows(std::size_t scale) const;

 private:
  struct Scale {
    Window window;
    std::vector<Window> reservoir;
    bool follows = false;

    // The running sums for the next scale's block.
    Eigen::ArrayXd sums;
    Eigen::ArrayXd counts;
    int rows = 0;
  };

  void add_at(std::size_t scale, Time time, const Eigen::Ref<const Eigen::ArrayXd>& row);

  Index columns_;
  Duration period_;
  std::size_t most_windows_;
  std::vector<Scale> scales_;
  std::optional<Time> last_;
};

}  // namespace eigenwatch
