#pragma once

#include <cstddef>
#include <vector>

#include "core/linalg/matrix.h"
#include "core/time.h"

// The rows that a fit works on, and runs of rows.
namespace eigenwatch {

// A run of consecutive rows.
struct Span {
  Index first = 0;
  Index count = 0;

  [[nodiscard]] Index end() const { return first + count; }
};

// Training rows in time order, with NaN where a reading is missing.
struct TrainingSet {
  Rows values;
  std::vector<Time> times;
  std::vector<bool> follows;  // whether a row comes right after the one before it

  [[nodiscard]] Index rows() const { return values.rows(); }
  [[nodiscard]] Index columns() const { return values.cols(); }

  [[nodiscard]] TrainingSet subset(const std::vector<bool>& kept) const;

  // One column's readings, without the missing ones.
  [[nodiscard]] std::vector<double> known(Index column) const;

  // The stretches over which one column repeats a value, each of two rows or more.
  [[nodiscard]] std::vector<Span> constant_runs(Index column) const;
};

// Cuts `rows` into `count` nearly equal spans.
std::vector<Span> split_evenly(Index rows, Index count);

// The runs of set flags. Runs no more than `bridge` rows apart count as one.
std::vector<Span> runs_of(const std::vector<bool>& flags, Index bridge = 0);

}  // namespace eigenwatch
