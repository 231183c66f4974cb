#include "core/monitor/scored_series.h"

#include <algorithm>
#include <cmath>

#include "core/detect/data_checks.h"
#include "core/detect/sample_scorer.h"

namespace eigenwatch {

ScoredSeries score_series(const PreparedModel& prepared, const SampleSeries& series, const SensorSet& sensors,
                          std::optional<std::size_t> suspect) {
  const Model& model = *prepared.model;
  ScoredSeries result{.estimates = {sensors.size(), std::vector(series.size(), kNoValue)},
                      .uncertainty = std::vector(sensors.size(), kNoValue)};
  result.pca_statistics.assign(series.size(), {kNoValue, kNoValue});
  if (model.is_raw_checks_only() || series.size() == 0) return result;

  // The series may be older than the model, and so name a mode that it lacks.
  const auto mode_of = [&](std::size_t i) {
    return series.points[i].mode < model.modes.size() ? series.points[i].mode : 0;
  };
  const Mode& shown = model.modes[mode_of(series.size() - 1)];
  const Pca plane = shown.pca.components() >= 2 ? shown.pca : decompose(shown.relationships.factors[kLevel]);
  for (Index c = 0; c < 2; ++c)
    result.ellipse[c] = std::sqrt(shown.pca_statistics_limits.t2 * plane.variance(c));

  std::vector<std::optional<SampleScorer>> scorers(model.modes.size());
  std::vector<double> clean(series.width);
  for (std::size_t i = 0; i < series.size(); ++i) {
    if (std::isnan(series.points[i].score)) continue;
    std::optional<SampleScorer>& scorer = scorers[mode_of(i)];
    if (!scorer) scorer.emplace(*prepared.modes[mode_of(i)]);
    for (std::size_t s = 0; s < clean.size(); ++s)
      clean[s] = usable_value(model.sensors[s], series.sample(i)[s]);
    SensorSet excluded = series.points[i].excluded ? *series.points[i].excluded : SensorSet();
    if (suspect && std::ranges::count(excluded, *suspect) == 0) excluded.push_back(*suspect);
    std::erase_if(excluded, [&](std::size_t sensor) { return !model.sensors[sensor].related(); });
    scorer->interrupt();
    scorer->step(clean, excluded);

    result.pca_statistics[i] = scorer->pca_statistics(clean);
    for (std::size_t k = 0; k < sensors.size(); ++k) {
      if (!model.sensors[sensors[k]].related()) continue;
      result.estimates[k][i] = scorer->estimate(sensors[k]) + model.sensors[sensors[k]].offset;
      result.uncertainty[k] = 2 * scorer->spread(sensors[k]);
    }
    if (&scorer->prepared().mode != &shown) continue;
    const Vector standardized =
        (Eigen::Map<const Vector>(scorer->completed().data(), plane.mean.size()) - plane.mean)
            .cwiseProduct(plane.gain);
    result.components.push_back(
        {plane.directions.col(0).dot(standardized), plane.directions.col(1).dot(standardized)});
  }
  return result;
}

}  // namespace eigenwatch
