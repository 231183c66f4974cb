#include "core/diagnose/observations.h"

#include <algorithm>
#include <cmath>

#include "core/tuning.h"

namespace eigenwatch {
Floats Observations::average(SampleNumber first, SampleNumber end) const {
  std::vector<double> means(history.sensors);
  for (std::size_t sensor = 0; sensor < means.size(); ++sensor) {
    double count = 0;
    for (SampleNumber number = first; number < end; ++number) {
      const double reading = history.reading(number, sensor);
      if (!is_missing(reading)) means[sensor] += (reading - means[sensor]) / ++count;
    }
    if (count == 0) means[sensor] = kNoValue;
  }
  Floats result(prepared().views.width());
  prepared().views.standardize(means, result.data());
  return result;
}

Floats Observations::offsets_since(SampleNumber first, const Floats& reference) const {
  Floats result = average(first, history.end);
  std::ranges::transform(result, reference, result.begin(), std::minus());
  return result;
}

SensorSet Observations::excluded_from(const OffsetChart& chart) const {
  return united(faulty, chart.excluded());
}

bool Observations::still_shows(OffsetChart& chart, const Floats& reference, const SensorSet& excluded,
                               std::size_t sensor, float offset) const {
  const SampleNumber known = history.end - history.begin();
  const auto shows = [&](SampleNumber first, SampleNumber end) {
    chart.solve(average(first, end), reference, excluded);
    return chart.offset(sensor) / offset > tuning::kPersistence;
  };
  const SampleNumber window = chart.model().window.recent_samples();
  if (window > tuning::kNewest) {
    const SampleNumber newest = std::min<SampleNumber>({window / 4, 4 * tuning::kNewest, known});
    return shows(history.end - newest, history.end - newest / 2) &&
           shows(history.end - newest / 2, history.end);
  }
  for (SampleNumber age = 0; age < tuning::kNewest; ++age) {
    if (age >= known || !shows(now() - age, history.end - age)) return false;
  }
  return true;
}

SensorSet Observations::outside_range() const {
  const std::vector<Sensor>& sensors = prepared().model.sensors;
  std::vector<double> excess(sensors.size(), HUGE_VAL);
  SensorSet result;
  for (std::size_t i = 0; i < sensors.size() && history.end - history.begin() >= tuning::kNewest; ++i) {
    if (!sensors[i].related()) continue;
    for (SampleNumber age = 0; age < tuning::kNewest && excess[i] > tuning::kRangeMargin; ++age) {
      const double reading = history.reading(now() - age, i);
      excess[i] = is_missing(reading) ? 0 : std::min(excess[i], sensors[i].outside(reading));
    }
    if (excess[i] > tuning::kRangeMargin && !contains(faulty, i)) result.push_back(i);
  }
  std::ranges::stable_sort(result, std::greater(), [&](std::size_t i) { return excess[i]; });
  return result;
}

}  // namespace eigenwatch
