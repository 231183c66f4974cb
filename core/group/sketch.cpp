#include "core/group/sketch.h"

#include <algorithm>
#include <utility>

#include "core/model/model.h"

namespace eigenwatch {
namespace {

constexpr Index kValuesPerScale = 8'400'000;

}  // namespace

Sketch::Sketch(Index columns, std::size_t scales, Duration period)
    : columns_(columns),
      period_(period),
      most_windows_(std::clamp<Index>(kValuesPerScale / (columns * Window::kRows), 4, 16)),
      scales_(scales) {}

void Sketch::add(Time time, std::span<const double> sample) {
  if (last_ && is_gap(elapsed(*last_, time), period_)) {
    for (Scale& scale : scales_) {
      scale.follows = false;
      scale.rows = 0;
    }
  }
  last_ = time;
  add_at(0, time, Eigen::Map<const Eigen::ArrayXd>(sample.data(), columns_));
}

void Sketch::add_at(std::size_t scale, Time time, const Eigen::Ref<const Eigen::ArrayXd>& row) {
  Scale& own = scales_[scale];
  own.window.append(time, {row.data(), static_cast<std::size_t>(columns_)}, std::exchange(own.follows, true));
  if (own.window.size() == Window::kRows) {
    offer(own.window, own.reservoir, most_windows_);
    own.window.begin_next();
  }
  if (scale + 1 == scales_.size()) return;
  if (own.rows++ == 0) own.counts = own.sums = Eigen::ArrayXd::Zero(columns_);
  own.sums += row.isNaN().select(0.0, row);
  own.counts += (!row.isNaN()).cast<double>();
  if (own.rows < kBlock) return;
  own.rows = 0;
  add_at(scale + 1, time, own.sums / own.counts);
}

TrainingSet Sketch::rows(std::size_t scale) const {
  return assemble(scales_[scale].reservoir, scales_[scale].window, columns_);
}

}  // namespace eigenwatch
