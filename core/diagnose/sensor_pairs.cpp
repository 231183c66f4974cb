#include "core/diagnose/sensor_pairs.h"

#include <algorithm>
#include <cmath>

#include "core/diagnose/fault_description.h"
#include "core/diagnose/isolation.h"
#include "core/diagnose/rescoring.h"
#include "core/tuning.h"

namespace eigenwatch {
namespace {

// `step` as a fault of each of these sensors, if they all did step then, and the rest are normal without
// them.
std::vector<SensorFault> as_steps_of(const Observations& seen, const SensorFault& step,
                                     const SensorSet& sensors) {
  std::vector<SensorFault> faults;
  for (const std::size_t sensor : sensors) {
    const SensorFault shape = describe(seen, sensor, united(seen.faulty, sensors),
                                       seen.now() - step.onset + tuning::kLeastLookBack, 0);
    if (!shape.is_sharp || !is_offset(shape.fault) ||
        std::abs(shape.onset - step.onset) > tuning::kSameOnset || !seen.prepared().can_be_suspect(sensor))
      return {};
    SensorFault& fault = faults.emplace_back(step);
    std::tie(fault.sensor, fault.size, fault.earlier_offset) =
        std::tie(sensor, shape.size, shape.earlier_offset);
    fault.lookalikes.clear();
  }
  const Rescoring rest(seen.prepared(), seen.history, united(seen.unscored, sensors));
  return rest.is_quiet_since(step.onset) ? faults : std::vector<SensorFault>();
}

}  // namespace

std::vector<SensorFault> weigh_pairs(const Observations& seen, const SensorFault& step) {
  const PreparedMode& prepared = seen.prepared();
  const SampleNumber first = std::max(seen.history.begin(), step.onset - tuning::kLeastLookBack);
  if (!step.is_sharp || !is_offset(step.fault) || step.baseline.average.empty() ||
      step.onset - first < tuning::kLeastBaseline || seen.now() - step.onset > tuning::kSudden)
    return {step};
  // Samples that are alike count for less, and those before the step have an error of their own.
  const double memory = prepared.mode.profiles[step.sensor].memory;
  const auto samples = static_cast<double>((seen.history.end - step.onset) * (step.onset - first)) /
                       static_cast<double>(seen.history.end - first);
  const std::optional<BestPairs> pairs =
      best_pairs(step.sensor, prepared.views.precision[kLevel],
                 seen.offsets_since(step.onset, seen.average(first, step.onset)), {},
                 std::max(samples * (1 - memory) / (1 + memory), 1.0));
  if (!pairs) return {step};
  const auto& [own, rival] = *pairs;
  const bool is_clear = std::abs(own.left - rival.left) > std::max(tuning::kClearLead, pairs->best().left);
  const bool is_rival_better = rival.left < own.left;
  std::vector<SensorFault> faults =
      is_rival_better || !is_clear ? as_steps_of(seen, step, rival.sensors) : std::vector<SensorFault>();
  if (!faults.empty() && is_rival_better) {
    for (SensorFault& fault : faults) fault.lookalikes = is_clear ? SensorSet() : SensorSet{step.sensor};
    return faults;
  }
  const SensorSet lookalikes = faults.empty() ? SensorSet() : without(rival.sensors, own.sensors.back());
  // A sensor that alone accounts for the sample score needs no partner.
  faults = step.is_scored ? std::vector<SensorFault>() : as_steps_of(seen, step, own.sensors);
  if (faults.empty()) faults = {step};
  for (SensorFault& fault : faults) fault.lookalikes = united(std::move(fault.lookalikes), lookalikes);
  return faults;
}

}  // namespace eigenwatch
