#include "core/diagnose/span_error.h"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <vector>

#include "core/statistics.h"
#include "core/tuning.h"

namespace eigenwatch {
namespace {

using Series = Eigen::ArrayXd;

Series centred(const Series& values) { return values - values.mean(); }

// The most of a centred series' sum of squares that one step explains.
double explained_by_step(const Series& offsets) {
  const auto count = static_cast<double>(offsets.size());
  double best = 0;
  double sum = 0;
  for (Index t = 1; t < offsets.size(); ++t) {
    sum += offsets[t - 1];
    const auto before = static_cast<double>(t);
    best = std::max(best, square(sum) * count / (before * (count - before)));
  }
  return best;
}

double explained_by_line(const Series& offsets, const Series& against) {
  return square((offsets * against).sum()) / against.square().sum();
}

}  // namespace

std::optional<SpanError> fit_span_error(const Observations& seen, std::size_t sensor, SampleNumber first) {
  const PreparedMode& prepared = seen.prepared();
  first = std::max(first, seen.history.begin());
  // Where the relations are curved, a healthy sensor's offset follows its value too.
  const bool is_curved = seen.charts.find(Chart::kLocal) != nullptr;
  if (seen.history.end - first < tuning::kLeastSpanSamples || is_curved || !prepared.is_corroborated(sensor))
    return std::nullopt;
  const SensorSet aside = with(seen.unscored, sensor);
  Reconstruction solver(prepared.views.precision[kLevel]);
  Floats sample(prepared.views.width());
  Series estimates(seen.history.end - first);
  Series offsets(estimates.size());
  Index count = 0;
  for (SampleNumber number = first; number < seen.history.end; ++number) {
    const double reading = seen.history.reading(number, sensor);
    if (is_missing(reading)) continue;
    prepared.views.standardize(seen.history.sample(number), sample.data());
    solver.solve(sample.data(), aside);
    offsets[count] = (sample[sensor] - solver.estimate(sensor)) * prepared.unit(sensor);
    estimates[count] = reading - offsets[count];
    ++count;
  }
  if (count < tuning::kLeastSpanSamples) return std::nullopt;

  const Series x = centred(estimates.head(count));
  const Series y = centred(offsets.head(count));
  const double total = y.square().sum();
  const double left = total - explained_by_line(y, x);
  const double left_by_time =
      total - std::max(explained_by_step(y), explained_by_line(y, centred(Series::LinSpaced(count, 0, 1))));
  const double slope = (x * y).sum() / x.square().sum();
  // The estimate's own error reaches the offset in proportion to the gain.
  const double scatter = square(seen.scorer.spread(sensor)) * std::max(1.0, square(1 + slope));
  const double healthy = scatter * static_cast<double>(count);
  const bool is_gain = std::abs(slope) > tuning::kLeastGainError && 1 + slope > tuning::kLeastGainError;
  const bool fits = left_by_time > tuning::kSpanEdge * left && total - left > tuning::kSpanEdge * healthy &&
                    left < tuning::kPlain * healthy;
  if (!is_gain || !fits) return std::nullopt;
  return SpanError{slope, offsets.head(count).mean() - slope * estimates.head(count).mean()};
}

}  // namespace eigenwatch
