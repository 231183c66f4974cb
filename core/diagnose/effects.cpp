#include "core/diagnose/effects.h"

#include <algorithm>
#include <cmath>

#include "core/diagnose/isolation.h"
#include "core/diagnose/tracking.h"
#include "core/tuning.h"

namespace eigenwatch {
namespace {

constexpr std::size_t kMostEffects = 5;

// When many sensors change, too few are left to measure against, and many sets of them explain the change
// equally well. The smallest change that explains it is the part outside the retained components.
std::vector<Effect> broad_effects(const Observations& seen, const Floats& offsets, std::size_t most) {
  const PreparedMode& prepared = seen.prepared();
  const Pca& pca = prepared.mode.pca;
  std::vector<double> moved(prepared.size());
  SensorSet unknown = seen.faulty;
  for (std::size_t i = 0; i < moved.size(); ++i) {
    const bool is_known = !std::isnan(offsets[i]);
    moved[i] = pca.mean[static_cast<Index>(i)] + (is_known ? offsets[i] * prepared.unit(i) : 0);
    if (!is_known) unknown = with(std::move(unknown), i);
  }
  Vector outside;
  if (!unknown.empty()) pca.project(moved, unknown, outside);
  outside = (Eigen::Map<Vector>(moved.data(), std::ssize(moved)) - pca.mean).cwiseProduct(pca.gain);
  outside -= Vector(pca.directions * (pca.directions.transpose() * outside));
  std::vector<Effect> effects;
  for (Index i = 0; effects.size() < most && outside.cwiseAbs().maxCoeff(&i) > 0; outside[i] = 0) {
    const auto sensor = static_cast<std::size_t>(i);
    if (!contains(unknown, sensor) && prepared.model.sensors[sensor].related())
      effects.push_back({sensor, outside[i] * pca.scale[i]});
  }
  return effects;
}

}  // namespace

std::vector<Effect> effects_since(const Observations& seen, const Baseline& baseline, SampleNumber onset) {
  OffsetChart& chart = *seen.charts.find(Chart::kInstant);
  const Floats offsets =
      seen.offsets_since(std::max({onset, seen.history.begin(), seen.history.end - tuning::kBaseline}),
                         reference_of(seen, baseline));
  const std::size_t most = most_aside(seen.prepared().views, seen.faulty, kMostEffects);
  Isolation isolation = isolate(chart, offsets, seen.faulty, most, tuning::kReleaseScore);
  if (isolation.deviations.empty()) isolation = isolate(chart, offsets, seen.faulty, 1, 0);
  if (isolation.deviations.size() + 1 >= kMostEffects) return broad_effects(seen, offsets, most);
  std::vector<Effect> effects;
  for (const auto& [sensor, score, offset] : isolation.deviations)
    effects.push_back({sensor, offset * seen.prepared().unit(sensor)});
  return effects;
}

}  // namespace eigenwatch
