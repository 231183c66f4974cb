#include "core/train/stream_factor.h"

#include <algorithm>

namespace eigenwatch {

void StreamFactor::judge_by(const TrainingSet& sample) {
  codes_ = find_missing_codes(sample);
  ranges_.clear();
  empty_.clear();
  ever_filled_.resize(sample.columns());
  for (Index column = 0; column < sample.columns(); ++column) {
    std::vector<double> readings = sample.known(column);
    for (const double code : codes_[column]) std::erase(readings, code);
    empty_.push_back(std::ssize(readings) * 10 < sample.rows());
    if (empty_.back()) ever_filled_[column] = true;
    ranges_.push_back(plausible_range(std::move(readings)));
  }
}

void StreamFactor::add(const Window& window) {
  if (window.size() == 0) return;
  Rows rows = window.rows();
  Index kept = 0;
  for (Index row = 0; row < rows.rows(); ++row) {
    bool usable = true;
    for (Index column = 0; column < rows.cols(); ++column) {
      const double reading = rows(row, column);
      const bool good = ranges_[column].holds(reading) && std::ranges::count(codes_[column], reading) == 0;
      usable &= good || empty_[column];
      rows(kept, column) = empty_[column] ? 0 : reading;
    }
    if (usable) ++kept;
  }
  factor_.add(rows.topRows(kept));
  offered_ += static_cast<double>(rows.rows());
}

std::optional<Factor> StreamFactor::of(const std::vector<Index>& columns) const {
  constexpr double kLeastShare = 0.95;
  const bool filled = std::ranges::any_of(columns, [&](Index column) { return ever_filled_[column]; });
  if (filled || factor_.rows < kLeastShare * offered_) return std::nullopt;
  return factor_.select(columns);
}

}  // namespace eigenwatch
