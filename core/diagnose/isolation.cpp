#include "core/diagnose/isolation.h"

#include <algorithm>
#include <cmath>

#include "core/statistics.h"
#include "core/tuning.h"

namespace eigenwatch {
namespace {

constexpr std::size_t kMostCandidates = 8;

// The trusted sensors with the largest residuals, worst first.
SensorSet worst_sensors(const Residuals& residuals, std::size_t sensors, const SensorSet& excluded,
                        std::size_t most) {
  const auto size = [&](std::size_t i) { return std::abs(residuals.standardized[i]); };
  SensorSet result;
  for (std::size_t i = 0; i < sensors; ++i) {
    if (size(i) > 0 && !contains(excluded, i)) result.push_back(i);
  }
  const auto end = result.begin() + static_cast<std::ptrdiff_t>(std::min(result.size(), most));
  std::ranges::partial_sort(result, end, std::greater(),
                            [&](std::size_t i) { return std::pair(size(i), i); });
  result.erase(end, result.end());
  return result;
}

}  // namespace

std::size_t most_aside(const Views& views, const SensorSet& excluded, std::size_t most) {
  const std::size_t related = views.related;
  return std::clamp<std::size_t>((related - std::min(excluded.size(), related)) / 2, 1, most);
}

Isolation isolate(OffsetChart& chart, const Floats& vector, const SensorSet& excluded, std::size_t most,
                  float least_score) {
  Isolation result{.set_aside = excluded};
  SensorSet& aside = result.set_aside;
  const auto next = [&] {
    const std::optional<std::size_t> worst = chart.worst();
    return worst && std::abs(chart.unscaled_score(*worst)) >= least_score ? worst : std::nullopt;
  };
  chart.solve(vector, aside);
  for (auto worst = next(); worst && aside.size() < excluded.size() + most; worst = next()) {
    aside.push_back(*worst);
    chart.solve(vector, aside);
  }
  const bool is_any_past_limit =
      std::any_of(aside.begin() + std::ssize(excluded), aside.end(),
                  [&](std::size_t i) { return std::abs(chart.unscaled_score(i)) > 1; });
  // Two faults can make a healthy neighbour of both look worst, and so lead to a set that explains less.
  if (const std::size_t count = aside.size() - excluded.size(); count > 1 && is_any_past_limit) {
    const double left = chart.residuals().distance + tuning::kClearLead * static_cast<double>(count - 2);
    const auto pairs = best_pairs(aside[excluded.size()], *chart.model().precision, vector, excluded, 1);
    if (pairs && pairs->best().left < left)
      chart.solve(vector, aside = united(excluded, pairs->best().sensors));
  }
  result.is_rest_normal = !next();
  for (std::size_t i = excluded.size(); i < aside.size(); ++i)
    result.deviations.push_back({aside[i], chart.score(aside[i]), chart.offset(aside[i])});
  std::ranges::stable_sort(result.deviations, std::greater(),
                           [](const Deviation& one) { return std::abs(one.score); });
  return result;
}

std::optional<BestPairs> best_pairs(std::size_t sensor, const Precision& precision, const Floats& vector,
                                    const SensorSet& excluded, double samples) {
  Reconstruction solver(precision);
  const auto with_best_partner = [&](std::size_t first) -> SensorPair {
    const Residuals rest = solver.solve(vector.data(), with(excluded, first));
    const SensorSet second = worst_sensors(rest, precision.size, with(excluded, first), 1);
    if (second.empty()) return {};
    return {{first, second.front()}, samples * (rest.distance - square(rest.standardized[second.front()]))};
  };
  BestPairs best{.with = with_best_partner(sensor)};
  const double alone = samples * solver.solve(vector.data(), with(excluded, sensor)).distance;
  if (alone - best.with.left < 2 * tuning::kClearLead) return std::nullopt;
  for (const std::size_t first :
       worst_sensors(solver.solve(vector.data(), excluded), precision.size, excluded, kMostCandidates)) {
    SensorPair pair = with_best_partner(first);
    if (pair.left < best.without.left && !contains(pair.sensors, sensor)) best.without = std::move(pair);
  }
  return best;
}

SensorSet lookalikes_of(std::size_t sensor, OffsetChart& chart, const Floats& vector,
                        const SensorSet& excluded) {
  chart.solve(vector, without(excluded, sensor));
  return lookalikes_of(sensor, *chart.model().precision, vector, excluded,
                       chart.scale(sensor) * chart.model().spread[sensor]);
}

SensorSet lookalikes_of(std::size_t sensor, const Precision& precision, const Floats& vector,
                        const SensorSet& excluded, double spread) {
  Reconstruction solver(precision);
  const SensorSet others = without(excluded, sensor);
  const Residuals residuals = solver.solve(vector.data(), others);
  const double evidence = square(residuals.standardized[sensor]);
  // Slightly inaccurate relations put a share of a large fault on other sensors.
  const double lead = tuning::kClearLead * square(spread) + tuning::kLeadShare * evidence;
  SensorSet result = worst_sensors(residuals, precision.size, with(excluded, sensor), kMostCandidates);
  std::erase_if(result, [&](std::size_t other) {
    return square(residuals.standardized[other]) <= std::max(evidence - lead, evidence / 2);
  });
  // A sensor that is as far out for a reason of its own has a separate fault, and is not a lookalike.
  std::erase_if(result, [&](std::size_t other) {
    return square(solver.solve(vector.data(), with(others, other)).standardized[sensor]) > evidence / 2;
  });
  return result;
}

}  // namespace eigenwatch
