#include "core/diagnose/isolation.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/statistics.h"
#include "core/tuning.h"

namespace eigenwatch {
namespace {

constexpr std::size_t kMostCandidates = 8;

// Of the chart's last solve.
std::optional<std::size_t> worst_beyond(const OffsetChart& chart, float least_score) {
  const std::optional<std::size_t> worst = chart.worst();
  return worst && std::abs(chart.unscaled_score(*worst)) >= least_score ? worst : std::nullopt;
}

// Two faults can make a healthy neighbour of both look worst. With both aside it is no longer needed, or
// another explains more in its place.
void reconsider(OffsetChart& chart, const Floats& vector, SensorSet& aside, std::size_t first,
                float least_score) {
  for (std::size_t turns = aside.size() - first; turns > 0; --turns) {
    aside.erase(aside.begin() + static_cast<std::ptrdiff_t>(first));
    chart.solve(vector, aside);
    if (const auto worst = worst_beyond(chart, least_score)) aside.push_back(*worst);
  }
  chart.solve(vector, aside);
}

struct Pair {
  SensorSet sensors;
  float gain = 0;  // in distance, from the second
  float left = std::numeric_limits<float>::max();
};

// `first`, and the worst sensor without it.
Pair pair_with(std::size_t first, OffsetChart& chart, const Floats& vector, const SensorSet& excluded) {
  chart.solve(vector, with(excluded, first));
  const float alone = chart.residuals().distance;
  const std::optional<std::size_t> second = chart.worst();
  if (!second) return {};
  chart.solve(vector, with(with(excluded, first), *second));
  return {{first, *second}, alone - chart.residuals().distance, chart.residuals().distance};
}

// The two that leave the least distance, of the pairs that have one of the worst sensors.
Pair best_pair(OffsetChart& chart, const Floats& vector, const SensorSet& excluded,
               std::optional<std::size_t> barred = {}) {
  chart.solve(vector, excluded);
  SensorSet candidates(chart.model().precision->size);
  std::iota(candidates.begin(), candidates.end(), 0);
  std::erase_if(candidates, [&](std::size_t i) {
    return contains(excluded, i) || !(std::abs(chart.unscaled_score(i)) > 0);
  });
  std::ranges::stable_sort(candidates, std::greater(),
                           [&](std::size_t i) { return std::abs(chart.unscaled_score(i)); });
  candidates.resize(std::min(candidates.size(), kMostCandidates));
  Pair best;
  for (const std::size_t first : candidates) {
    Pair pair = pair_with(first, chart, vector, excluded);
    if (pair.left < best.left && !(barred && contains(pair.sensors, *barred))) best = std::move(pair);
  }
  return best;
}

// Setting the worst aside first can miss a pair that leaves less than all those that it led to.
void prefer_pair(OffsetChart& chart, const Floats& vector, const SensorSet& excluded, SensorSet& aside) {
  const double allowance = tuning::kClearLead * (static_cast<double>(aside.size() - excluded.size()) - 2);
  const double left = chart.residuals().distance + allowance;
  if (const Pair pair = best_pair(chart, vector, excluded); pair.left < left) {
    aside = excluded;
    aside.insert(aside.end(), pair.sensors.begin(), pair.sensors.end());
  }
  chart.solve(vector, aside);
}

}  // namespace

Isolation isolate(OffsetChart& chart, const Floats& vector, const SensorSet& excluded, std::size_t most,
                  float least_score) {
  Isolation result{.set_aside = excluded};
  SensorSet& aside = result.set_aside;
  const auto next = [&] { return worst_beyond(chart, least_score); };
  chart.solve(vector, aside);
  for (auto worst = next(); worst && aside.size() < excluded.size() + most; worst = next()) {
    aside.push_back(*worst);
    chart.solve(vector, aside);
  }
  if (aside.size() > excluded.size() + 1) reconsider(chart, vector, aside, excluded.size(), least_score);
  if (aside.size() > excluded.size() + 1) prefer_pair(chart, vector, excluded, aside);
  result.is_rest_normal = !next();
  for (std::size_t i = excluded.size(); i < aside.size(); ++i)
    result.deviations.push_back({aside[i], chart.score(aside[i]), chart.offset(aside[i])});
  std::ranges::stable_sort(result.deviations, std::greater(),
                           [](const Deviation& one) { return std::abs(one.score); });
  return result;
}

RivalPair rival_pair(std::size_t sensor, OffsetChart& chart, const Floats& vector,
                     const SensorSet& excluded) {
  const SensorSet others = without(excluded, sensor);
  const Pair own = pair_with(sensor, chart, vector, others);
  if (own.gain < 2 * tuning::kClearLead) return {};
  const Pair best = best_pair(chart, vector, others, sensor);
  const double lead = std::max<double>(tuning::kClearLead, std::min(own.left, best.left));
  if (best.left > own.left + lead) return {};
  return {best.sensors, best.left < own.left - lead};
}

SensorSet lookalikes_of(std::size_t sensor, OffsetChart& chart, const Floats& vector,
                        const SensorSet& excluded) {
  chart.solve(vector, without(excluded, sensor));
  return lookalikes_of(sensor, chart.residuals(), chart.model().precision->size, excluded,
                       chart.scale(sensor) * chart.model().spread[sensor]);
}

SensorSet lookalikes_of(std::size_t sensor, const Residuals& residuals, std::size_t sensors,
                        const SensorSet& excluded, double spread) {
  const auto evidence = [&](std::size_t i) { return square(residuals.standardized[i]); };
  // Relations that are a little off misplace a share of a large fault.
  const double lead = tuning::kClearLead * square(spread) + tuning::kLeadShare * evidence(sensor);
  const double least = std::max(evidence(sensor) - lead, evidence(sensor) / 2);
  SensorSet result;
  for (std::size_t other = 0; other < sensors; ++other) {
    if (other != sensor && evidence(other) > least && !contains(excluded, other)) result.push_back(other);
  }
  std::ranges::stable_sort(result, std::greater(), evidence);
  return result;
}

}  // namespace eigenwatch
