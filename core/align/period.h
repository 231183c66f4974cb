#pragma once

#include <algorithm>
#include <vector>

#include "core/statistics.h"
#include "core/time.h"

// Estimating how often an asset is sampled. The lists must not be empty.
namespace eigenwatch {

// The period of one series, from the steps between its times.
inline Duration period_of_series(std::vector<Duration> steps) {
  return std::clamp(median(std::move(steps)), Duration::zero(), kLongestDuration);
}

// The period of an asset whose tags have these periods. It follows the faster tags, but ignores a few very
// fast ones.
inline Duration period_of_asset(std::vector<Duration> tag_periods) { return quantile(tag_periods, 0.2); }

}  // namespace eigenwatch
