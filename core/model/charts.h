#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "core/enum_names.h"
#include "core/linalg/factor.h"

namespace eigenwatch {

// The offset charts, each a PCA at its own time scale (Bakshi's multiscale PCA). The first three compare the
// recent average of the readings with an earlier one, so seasons and ageing cancel. The others compare it
// with training.
enum class Chart { kShift, kRamp, kDrift, kInstant, kLevel, kLongLevel, kLocal };
template <>
inline constexpr auto kNames<Chart> = std::to_array<std::string_view>({"shift", "ramp", "drift", "instant",
                                                                       "level", "long_level", "local"});

constexpr bool is_difference(Chart chart) { return chart <= Chart::kDrift; }

// Which samples a chart averages. `block` is in samples, and the rest in blocks.
struct ChartWindow {
  int block = 0;
  int recent = 0;
  int gap = 0;
  int earlier = 0;  // 0 where the chart compares with training

  [[nodiscard]] constexpr int blocks() const { return recent + gap + earlier; }
  [[nodiscard]] constexpr int span() const { return block * blocks(); }
  [[nodiscard]] constexpr int recent_samples() const { return block * recent; }

  // From the middle of the earlier samples to the middle of the recent ones.
  [[nodiscard]] constexpr int lag() const { return block * (recent + 2 * gap + earlier) / 2; }
};

// Training adjusts the slower charts' blocks to the data.
constexpr ChartWindow usual_window(Chart chart) {
  constexpr std::array<ChartWindow, kNames<Chart>.size()> kWindows{
      {{4, 4, 2, 8}, {24, 4, 1, 4}, {64, 4, 8, 4}, {2, 2}, {24, 4}, {192, 4}, {32, 4}}};
  return kWindows.at(static_cast<std::size_t>(chart));
}

// What training learnt for one chart.
struct ChartFit {
  Chart chart = Chart::kShift;
  int block = 0;

  // Of the chart's windows, in the sensors' own units. Its rows count only the independent ones. It has no
  // columns where the chart borrows the relations of the sample score.
  Factor factor;
  double windows = 0;   // the independent ones behind the spreads
  Vector spread;        // of each sensor's held-out residual
  double distance = 1;  // the usual squared Mahalanobis distance, for each sensor

  Factor region;  // for a local chart: of the samples that belong to it

  [[nodiscard]] ChartWindow window() const {
    ChartWindow result = usual_window(chart);
    result.block = block;
    return result;
  }
};

}  // namespace eigenwatch
