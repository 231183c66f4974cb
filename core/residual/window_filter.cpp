#include "core/residual/window_filter.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/error.h"

namespace eigenwatch {

WindowFilter::WindowFilter(ChartWindow window, std::size_t width)
    : window_(window),
      width_(width),
      state_{Floats(width * (window.blocks() + 1)), std::vector<SampleNumber>(window.blocks() + 1)} {}

std::size_t WindowFilter::slot(int age) const {
  const int at = open_ - 1 - age;
  return at < 0 ? at + window_.blocks() + 1 : at;
}

bool WindowFilter::add(const float* sum, int samples, SampleNumber first) {
  if (state_.blocks == 0) open_ = 0;
  float* open = &state_.sums[open_ * width_];
  if (state_.filled == 0) state_.starts[open_] = first;
  kernels::add(width_, sum, state_.filled == 0 ? nullptr : open, open);
  state_.filled += samples;
  if (state_.filled < window_.block) return false;
  state_.filled = 0;
  ++state_.blocks;
  open_ = open_ == window_.blocks() ? 0 : open_ + 1;
  return true;
}

void WindowFilter::rebase(const Floats& shift) {
  for (int age = -1; age < used(); ++age) {
    const auto samples = static_cast<float>(age < 0 ? state_.filled : window_.block);
    for (std::size_t i = 0; i < width_; ++i) state_.sums[slot(age) * width_ + i] += samples * shift[i];
  }
}

bool WindowFilter::is_ready() const {
  return state_.blocks >= (window_.earlier > 0 ? window_.recent + 2 : window_.recent / 2);
}

float WindowFilter::shortness() const {
  if (is_full()) return 1;
  const auto variance = [](int recent, int earlier) {
    return 1.0 / recent + (earlier > 0 ? 1.0 / earlier : 0);
  };
  return static_cast<float>(
      std::sqrt(variance(recent_blocks(), earlier_blocks()) / variance(window_.recent, window_.earlier)));
}

void WindowFilter::combine(float of_recent, float of_earlier, float* out) const {
  std::array<float, usual_window(Chart::kDrift).blocks() + 1> weights{};  // the longest ring
  const int recent = recent_blocks();
  const int earlier = of_earlier == 0 ? 0 : earlier_blocks();
  const float recent_weight = of_recent / static_cast<float>(recent * window_.block);
  const float earlier_weight = of_earlier / static_cast<float>(std::max(earlier, 1) * window_.block);
  for (int age = 0; age < recent; ++age) weights[slot(age)] = recent_weight;
  for (int age = used() - earlier; age < used(); ++age) weights[slot(age)] = earlier_weight;
  kernels::combine(width_, state_.starts.size(), state_.sums.data(), weights.data(), out);
}

void WindowFilter::restore(State saved) {
  if (saved.sums.size() != state_.sums.size() || saved.starts.size() != state_.starts.size() ||
      saved.blocks < 0)
    throw Error("the saved state of a chart belongs to another model");
  state_ = std::move(saved);
  open_ = static_cast<int>(state_.blocks % (window_.blocks() + 1));
}

}  // namespace eigenwatch
