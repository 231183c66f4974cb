#pragma once

#include <array>
#include <vector>

#include "core/monitor/trend.h"

namespace eigenwatch {

// A model's statistics and estimates for a series of samples, one entry per sample.
struct ScoredSeries {
  std::vector<PcaStatistics> pca_statistics;
  std::vector<std::vector<double>> estimates;  // for each sensor that was asked for; NaN where there is none
  std::vector<double> uncertainty;             // of each of those, at the last sample

  // The samples in the last one's mode, along its first two components, and the half axes there of the
  // ellipse outside which T² is past its limit.
  std::vector<std::array<double, 2>> components;
  std::array<double, 2> ellipse{};
};

// `suspect` is excluded from the others' estimates throughout, and not only while an alert excluded it.
ScoredSeries score_series(const PreparedModel& prepared, const SampleSeries& series, const SensorSet& sensors,
                          std::optional<std::size_t> suspect = std::nullopt);

}  // namespace eigenwatch
