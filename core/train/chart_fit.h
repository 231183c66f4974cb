#pragma once

#include <vector>

#include "core/residual/views.h"
#include "core/train/options.h"
#include "core/train/training_set.h"

// Fits the offset charts of one mode.
namespace eigenwatch {

struct ChartInputs {
  const TrainingSet& set;
  const Rows& complete;  // its rows, with the gaps filled
  const Mode& mode;      // already fitted, except for its charts
  const Views& views;
  Duration period{};
  double thinning = 1;  // how many rows of the whole history each of these represents
  const Mode* prior = nullptr;
  const FitOptions& options;
};

// Fits the offset charts' relations, and calibrates their spreads on held-out blocks.
std::vector<ChartFit> fit_charts(const ChartInputs& inputs);

// Charts for a mode that has no windows to learn them from. They borrow the relations of its sample score,
// and their spreads follow, generously, from how slowly each sensor's residual moves.
std::vector<ChartFit> borrowed_charts(const Mode& mode);

}  // namespace eigenwatch
