#include "daemon/asset/schema_probe.h"

#include "core/align/period.h"
#include "core/model/raw_checks_model.h"
#include "core/train/options.h"

namespace eigenwatch {

void SchemaProbe::add(const Readings& readings) {
  readings_.add(readings, 0);
  slots_.resize(std::max(slots_.size(), readings.first + readings.values.size()));
  for (std::size_t i = 0; i < readings.values.size(); ++i) {
    if (is_absent(readings.values[i])) continue;
    Slot& slot = slots_[readings.first + i];
    slot.times.push_back(readings.time);
    if (std::exchange(slot.last, readings.values[i]) != readings.values[i]) ++slot.changes;
    most_readings_ = std::max(most_readings_, slot.times.size());
  }
}

bool SchemaProbe::is_complete() const { return most_readings_ >= kLeastTrainingRows; }

bool SchemaProbe::has_whole_samples() const {
  return std::ranges::all_of(slots_, [&](const Slot& slot) {
    return slot.times.empty() || slot.times.size() == readings_.entries.size();
  });
}

Duration SchemaProbe::period() const {
  std::vector<Duration> periods;
  for (const Slot& slot : slots_) {
    std::vector<Duration> steps;
    for (std::size_t i = 1; i < slot.times.size(); ++i)
      steps.push_back(elapsed(slot.times[i - 1], slot.times[i]));
    if (!steps.empty()) periods.push_back(period_of_series(std::move(steps)));
  }
  return period_of_asset(std::move(periods));
}

Model SchemaProbe::model_for(const std::vector<std::string>& names) const {
  std::vector<std::string> sensors;
  std::vector<bool> keeps_changing;  // only such a sensor can be found stuck
  for (std::size_t slot = 0; slot < slots_.size(); ++slot) {
    if (!has_reported(slot)) continue;
    sensors.push_back(names[slot]);
    keeps_changing.push_back(10 * slots_[slot].changes >= 9 * most_readings_);
  }
  return raw_checks_model(sensors, keeps_changing, period());
}

}  // namespace eigenwatch
