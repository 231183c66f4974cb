#pragma once

#include "core/detect/chart_bank.h"
#include "core/detect/data_checks.h"
#include "core/detect/noise_chart.h"
#include "core/detect/sample_scorer.h"

namespace eigenwatch {

// The monitor's state, as a diagnosis reads it. Nothing is changed: solving a chart uses only its scratch
// space.
struct Observations {
  const History& history;
  const DataChecks& data;
  const SampleScorer& scorer;
  const NoiseChart& noise;
  ChartBank& charts;
  const SensorSet& faulty;    // excluded from the charts
  const SensorSet& unscored;  // excluded from the sample score: `faulty`, and some with an advisory

  [[nodiscard]] const PreparedMode& prepared() const { return scorer.prepared(); }
  [[nodiscard]] SampleNumber now() const { return history.now(); }

  // The standardized average of the samples from `first` up to `end`, which must be in the history.
  [[nodiscard]] Floats average(SampleNumber first, SampleNumber end) const;

  // The average from `first` on, less `reference`.
  [[nodiscard]] Floats offsets_since(SampleNumber first, const Floats& reference) const;

  // The faulty sensors, and those that this chart's newest window must leave out.
  [[nodiscard]] SensorSet excluded_from(const OffsetChart& chart) const;

  // Whether the newest samples still show this offset from `reference`, which a spike or a fault that has
  // ended does not.
  [[nodiscard]] bool still_shows(OffsetChart& chart, const Floats& reference, const SensorSet& excluded,
                                 std::size_t sensor, float offset) const;

  // The trusted sensors that have been outside their trained ranges for the last few samples, furthest first.
  [[nodiscard]] SensorSet outside_range() const;
};

}  // namespace eigenwatch
