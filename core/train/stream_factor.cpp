#include "core/train/stream_factor.h"

#include <algorithm>

#include "core/parallel.h"

namespace eigenwatch {

void StreamFactor::learn_screening(const TrainingSet& sample, std::size_t threads) {
  codes = find_missing_codes(sample, threads);
  ranges.resize(sample.columns());
  std::vector<Index> known(sample.columns());
  for_each_index(sample.columns(), threads, [&](Index column) {
    std::vector<double> readings = sample.known(column);
    for (const double code : codes[column]) std::erase(readings, code);
    known[column] = std::ssize(readings);
    ranges[column] = plausible_range(std::move(readings));
  });
  empty.resize(sample.columns());
  ever_filled.resize(sample.columns());
  for (Index column = 0; column < sample.columns(); ++column) {
    empty[column] = known[column] * 10 < sample.rows();
    if (empty[column]) ever_filled[column] = true;
  }
}

void StreamFactor::add(const Window& window) {
  if (window.size() == 0) return;
  Rows rows = window.rows();
  std::vector<Index> judged;
  for (Index column = 0; column < rows.cols(); ++column) {
    if (empty[column]) rows.col(column).setZero();
    if (!empty[column]) judged.push_back(column);
  }
  Index kept = 0;
  for (Index row = 0; row < rows.rows(); ++row) {
    const auto is_good = [&, readings = rows.row(row).data()](Index column) {
      return is_usable(readings[column], ranges[column], codes[column]);
    };
    if (std::ranges::all_of(judged, is_good) && kept++ < row) rows.row(kept - 1) = rows.row(row);
  }
  lanes[window.number % kLanes].add(rows.topRows(kept));
}

Factor StreamFactor::whole() const {
  Factor all;
  for (const Factor& lane : lanes) all.merge(lane);
  return all.rows > 0 ? all : lanes.front();
}

std::optional<Factor> StreamFactor::of(const std::vector<Index>& columns) const {
  constexpr double kLeastShare = 0.95;
  const Factor factor = whole();
  const bool filled = std::ranges::any_of(columns, [&](Index column) { return ever_filled[column]; });
  if (filled || factor.rows < kLeastShare * offered) return std::nullopt;
  return factor.select(columns);
}

}  // namespace eigenwatch
