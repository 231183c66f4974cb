#include "core/monitor/trace.h"

#include <algorithm>
#include <cmath>

#include "core/detect/data_checks.h"
#include "core/detect/sample_scorer.h"

namespace eigenwatch {

Trace trace(const PreparedModel& prepared, const Strip& strip, const SensorSet& sensors,
            std::optional<std::size_t> accused) {
  const Model& model = *prepared.model;
  Trace result{.estimates = {sensors.size(), std::vector(strip.size(), kNoValue)},
               .uncertainty = std::vector(sensors.size(), kNoValue)};
  result.textbook.assign(strip.size(), {kNoValue, kNoValue});
  if (model.is_bare() || strip.size() == 0) return result;

  // A strip may be older than its model.
  const auto mode_of = [&](std::size_t i) {
    return strip.points[i].mode < model.modes.size() ? strip.points[i].mode : 0;
  };
  const Mode& shown = model.modes[mode_of(strip.size() - 1)];
  const Pca plane = shown.pca.components() >= 2 ? shown.pca : decompose(shown.relationships.factors[kLevel]);
  for (Index c = 0; c < 2; ++c) result.ellipse[c] = std::sqrt(shown.textbook_limits.t2 * plane.variance(c));

  std::vector<std::optional<SampleScorer>> scorers(model.modes.size());
  std::vector<double> clean(strip.width);
  for (std::size_t i = 0; i < strip.size(); ++i) {
    if (std::isnan(strip.points[i].score)) continue;
    std::optional<SampleScorer>& scorer = scorers[mode_of(i)];
    if (!scorer) scorer.emplace(*prepared.modes[mode_of(i)]);
    for (std::size_t s = 0; s < clean.size(); ++s)
      clean[s] = usable_value(model.sensors[s], strip.sample(i)[s]);
    SensorSet held = strip.points[i].held ? *strip.points[i].held : SensorSet();
    if (accused && std::ranges::count(held, *accused) == 0) held.push_back(*accused);
    std::erase_if(held, [&](std::size_t sensor) { return !model.sensors[sensor].related(); });
    scorer->interrupt();
    scorer->step(clean, held);

    result.textbook[i] = scorer->textbook(clean);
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
