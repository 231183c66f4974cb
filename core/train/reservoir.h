#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/train/training_set.h"

// Keeps an evenly spread sample of a long stream of rows, in bounded memory.
namespace eigenwatch {

// Consecutive rows of a stream, the unit in which training takes it.
struct Window {
  static constexpr Index kRows = 512;

  std::uint64_t number = 0;
  std::vector<double> values;
  std::vector<Time> times;
  std::vector<bool> follows;

  // Returns the stored row, for the caller to adjust.
  std::span<double> append(Time time, std::span<const double> row, bool follows_last) {
    times.push_back(time);
    follows.push_back(follows_last);
    values.insert(values.end(), row.begin(), row.end());
    return std::span(values).last(row.size());
  }

  void begin_next() {
    ++number;
    values.clear();
    times.clear();
    follows.clear();
  }

  [[nodiscard]] Index size() const { return std::ssize(times); }
  [[nodiscard]] Eigen::Map<const Rows> rows() const {
    return {values.data(), size(), std::ssize(values) / size()};
  }
};

// Keeps at most `capacity` of a stream's windows in `reservoir`, in order and spread evenly over all of it.
void offer(const Window& window, std::vector<Window>& reservoir, std::size_t capacity);

// The kept windows, and then `last`.
TrainingSet assemble(const std::vector<Window>& reservoir, const Window& last, Index columns);

}  // namespace eigenwatch
