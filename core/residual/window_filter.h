#pragma once

#include <cstdint>
#include <vector>

#include "core/linalg/kernels.h"
#include "core/model/charts.h"
#include "core/time.h"

namespace eigenwatch {

// Averages a stream of standardized samples over a chart's recent and earlier windows, a block at a time.
// Until the windows are full it uses the samples that it has.
class WindowFilter {
 public:
  struct State {
    Floats sums;                       // a ring of blocks, one of which is being filled
    std::vector<SampleNumber> starts;  // the first sample of each
    std::int64_t blocks = 0;           // completed since the last restart
    int filled = 0;                    // samples in the open block
  };

  WindowFilter(ChartWindow window, std::size_t width);

  // Adds the sum of `samples` complete samples, from number `first` on. Returns whether that ends a block.
  bool add(const float* sum, int samples, SampleNumber first);
  void restart() { state_.blocks = state_.filled = 0; }

  // Moves all past samples by `shift`, as when the model's mean changes.
  void rebase(const Floats& shift);

  [[nodiscard]] bool has_recent() const { return state_.blocks > 0; }
  [[nodiscard]] bool is_ready() const;
  [[nodiscard]] bool is_full() const { return state_.blocks >= window_.blocks(); }

  // These need has_recent(), and where they use the earlier window, is_ready().
  void recent(float* out) const { combine(1, 0, out); }
  void earlier(float* out) const { combine(0, 1, out); }
  void compare(float* out) const { combine(1, window_.earlier > 0 ? -1 : 0, out); }

  // How much more white noise compare() lets through than it will once the windows are full.
  [[nodiscard]] float shortness() const;

  [[nodiscard]] SampleNumber begin() const { return start_of(used() - 1); }
  [[nodiscard]] SampleNumber recent_begin() const { return start_of(recent_blocks() - 1); }

  [[nodiscard]] const State& state() const { return state_; }

  // Throws an Error if `saved` is of another window or width.
  void restore(State saved);

 private:
  [[nodiscard]] int used() const {
    return static_cast<int>(std::min<std::int64_t>(state_.blocks, window_.blocks()));
  }
  [[nodiscard]] int recent_blocks() const { return std::min(used(), window_.recent); }
  [[nodiscard]] int earlier_blocks() const { return std::min(used() - recent_blocks(), window_.earlier); }
  [[nodiscard]] std::size_t slot(int age) const;  // 0 for the newest completed block, -1 for the open one
  [[nodiscard]] SampleNumber start_of(int age) const { return state_.starts[slot(age)]; }
  void combine(float of_recent, float of_earlier, float* out) const;

  ChartWindow window_;
  std::size_t width_;
  State state_;
  int open_ = 0;  // the open block's slot
};

}  // namespace eigenwatch
