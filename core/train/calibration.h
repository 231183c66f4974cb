#pragma once

#include <array>
#include <vector>

#include "core/detect/score_charts.h"
#include "core/train/options.h"
#include "core/train/training_set.h"

// Calibrates the sample score's limits on held-out rows.
namespace eigenwatch {

// Every training row's residuals under a fit that did not see its block.
class HeldOut {
 public:
  HeldOut(Index rows, Index sensors);

  void score(const TrainingSet& set, Span block, const Views& views);

  [[nodiscard]] Index rows() const { return distances_.rows(); }
  [[nodiscard]] ViewResiduals at(Index row) const;

  // One sensor's residuals in one view, without the missing ones.
  [[nodiscard]] std::vector<float> series(View view, Index sensor) const;

  // Every row as student_sizes() gives it.
  [[nodiscard]] FloatRows student_sizes(View view, const Views& views) const;

 private:
  std::array<FloatRows, kViews> residuals_;
  FloatRows distances_;  // NaN where a view had no data
  Eigen::MatrixXi untrusted_;
};

// Sets the mode's limits so that all channels together exceed them at the false-alarm rate, and records its
// held-out false alarms. `counted` has 1 for each sensor that is checked.
void calibrate(const HeldOut& held_out, const TrainingSet& set, const std::vector<Span>& blocks,
               const Views& views, const Floats& counted, const FitOptions& options, Mode& mode);

}  // namespace eigenwatch
