#include "core/train/training_set.h"

#include <algorithm>

#include "core/reading.h"

namespace eigenwatch {

TrainingSet TrainingSet::subset(const std::vector<bool>& kept) const {
  TrainingSet result;
  result.values.resize(std::ranges::count(kept, true), columns());
  for (Index row = 0; row < rows(); ++row) {
    if (!kept[row]) continue;
    result.values.row(std::ssize(result.times)) = values.row(row);
    result.times.push_back(times[row]);
    result.follows.push_back(row > 0 && follows[row] && kept[row - 1]);
  }
  return result;
}

std::vector<double> TrainingSet::known(Index column) const {
  // A plain copy first, as a loop that waits on no reading fetches many rows at once.
  std::vector<double> readings(rows());
  Eigen::Map<Vector>(readings.data(), rows()) = values.col(column);
  std::erase_if(readings, is_missing);
  return readings;
}

std::vector<Span> TrainingSet::constant_runs(Index column) const {
  std::vector<Span> found;
  for (Index row = 1; row < rows(); ++row) {
    if (values(row, column) != values(row - 1, column)) continue;
    if (found.empty() || found.back().end() != row) found.push_back({row - 1, 1});
    ++found.back().count;
  }
  return found;
}

std::vector<Span> split_evenly(Index rows, Index count) {
  std::vector<Span> spans;
  for (Index part = 0; part < count; ++part) {
    const Index first = rows * part / count;
    spans.push_back({first, rows * (part + 1) / count - first});
  }
  return spans;
}

std::vector<Span> runs_of(const std::vector<bool>& flags, Index bridge) {
  std::vector<Span> runs;
  for (Index row = 0; row < std::ssize(flags); ++row) {
    if (!flags[row]) continue;
    if (runs.empty() || row - runs.back().end() > bridge) runs.push_back({row, 0});
    runs.back().count = row + 1 - runs.back().first;
  }
  return runs;
}

}  // namespace eigenwatch
