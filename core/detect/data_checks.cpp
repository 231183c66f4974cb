#include "core/detect/data_checks.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/error.h"
#include "core/tuning.h"

namespace eigenwatch {
namespace {

bool is_possible(const Sensor& sensor, double reading) {
  const double value = reading - sensor.offset;
  const bool in_proportion =
      std::abs(value) <=
      tuning::kImpossibleFactor * std::max(std::abs(sensor.lowest), std::abs(sensor.highest));
  return !sensor.related() || in_proportion || sensor.outside(value) <= tuning::kImpossibleSpans;
}

bool is_trained_stop(std::size_t index, double value, const PreparedMode& prepared) {
  const Sensor& sensor = prepared.model.sensors[index];
  const double margin = tuning::kEndStop * (sensor.highest - sensor.lowest);
  return value == prepared.mode.profiles[index].rests_at || std::abs(value - sensor.lowest) < margin ||
         std::abs(value - sensor.highest) < margin;
}

// The stuck limit, in samples, for a sensor that has repeated `value` for `still` samples.
double hold_limit(std::size_t index, double value, std::int64_t still, const PreparedMode& prepared,
                  const History& history) {
  const Sensor& sensor = prepared.model.sensors[index];
  if (is_trained_stop(index, value, prepared)) return kAbsurd;

  const SampleNumber start = history.end + 1 - still;
  const double trained = prepared.mode.profiles[index].still_limit;
  if (start - history.begin() < still) return tuning::kHoldMargin * trained / 2;
  std::array<int, 2> sides{};  // readings below and above it
  std::array<int, 2> sides_since_repeat{};
  int longest = 1;
  bool was_repeated = false;
  double travel = 0;
  double last_step = 0;
  int moves = 0;
  int turns = 0;
  for (SampleNumber number = history.begin() + 1, run = 1; number < start; ++number) {
    const double reading = history.reading(number, index);
    run = reading == history.reading(number - 1, index) ? run + 1 : 1;
    longest = std::max(longest, static_cast<int>(run));
    if (const double step = reading - history.reading(number - 1, index); std::abs(step) > 0) {
      travel += std::abs(step);
      ++moves;
      turns += step * std::exchange(last_step, step) < 0 ? 1 : 0;
    }
    was_repeated |= reading == value && run > 1;
    if (reading == value || is_missing(reading)) continue;
    ++sides[reading > value ? 1 : 0];
    sides_since_repeat[reading > value ? 1 : 0] += was_repeated ? 1 : 0;
  }
  // A stop that training did not see: the sensor keeps coming back to it from one side, or has been driven
  // out of its range and up against it.
  const auto is_one_sided = [](const std::array<int, 2>& counts) {
    return (counts[0] == 0) != (counts[1] == 0);
  };
  const double before = history.reading(start - 1, index);
  const bool has_settled = trained > tuning::kDwell && std::abs(value - before) * moves < 2 * travel;
  if (is_one_sided(sides_since_repeat) ||
      (is_one_sided(sides) && (has_settled || sensor.outside(before) > tuning::kRangeMargin)))
    return kAbsurd;
  // A coarse sensor holds still for longer while the plant is calm.
  const double coarse = std::max(trained, tuning::kHoldMargin * (longest - 1));
  // Smooth data, such as a historian interpolates, has no noise to lose. It is stuck once it should have gone
  // far.
  if (turns > tuning::kSmoothTurns * moves) return coarse;
  const double pace = travel / static_cast<double>(start - history.begin());
  return std::max(coarse, std::min(tuning::kSmoothTravel * prepared.unit(index) / pace, kAbsurd));
}

}  // namespace

DataChecks::DataChecks(const Model& model)
    : model_(&model),
      readings_(model.sensors.size(), kNoValue),
      clean_(readings_),
      unusual_(readings_.size() + 1) {
  const std::size_t sensors = readings_.size();
  state_ = {readings_, std::vector<double>(sensors), std::vector<double>(sensors),
            std::vector<Record>(sensors)};
  carried_.reserve(sensors);
  for (const Sensor& sensor : model.sensors) {
    offsets_.push_back(sensor.offset);
    routine_lowest_.push_back(sensor.role == Role::kRetired ? HUGE_VAL : sensor.lowest);
    routine_highest_.push_back(sensor.highest);
  }
}

void DataChecks::take(const Sample& sample, const PreparedMode& prepared, const History& history) {
  std::ranges::copy(sample.values, readings_.begin());
  if (!sample.carried.empty() || !carried_.empty())
    carried_.assign(sample.carried.begin(), sample.carried.end());
  // A sensor can take the fast path only if its count of good readings is full.
  const kernels::Routine routine{
      .offset = offsets_.data(),
      .lowest = routine_lowest_.data(),
      .highest = routine_highest_.data(),
      .still_limit = prepared.still_limits.data(),
      .least_good = carried_.empty() ? tuning::kGoodToClear + tuning::kDropSetback : kAbsurd,
      .good = state_.good.data(),
      .last = state_.last.data(),
      .still = state_.still.data()};
  unusual_count_ =
      kernels::take_routine(readings_.size(), routine, readings_.data(), clean_.data(), unusual_.data());
  is_complete_ = true;
  for (const std::size_t sensor : unusual()) take_unusual(sensor, prepared, history);
}

void DataChecks::take_unusual(std::size_t i, const PreparedMode& prepared, const History& history) {
  const Sensor& sensor = model_->sensors[i];
  Record& record = state_.records[i];
  const double reading = readings_[i];
  const double value = clean_[i] = usable_value(sensor, reading);
  if (sensor.role == Role::kRetired) return;
  const bool missing = is_missing(value) && (is_missing(reading) || sensor.is_missing_code(reading));
  record.missing = missing ? record.missing + 1 : 0;
  record.impossible = is_missing(value) && !missing;
  if (is_missing(value)) {
    is_complete_ = false;
    // A sensor that often drops a reading has recovered once most of them arrive.
    state_.good[i] =
        missing ? std::clamp<double>(state_.good[i] - tuning::kDropSetback, 0, tuning::kGoodToClear) : 0;
    return;
  }
  if (value != state_.last[i]) {
    state_.last[i] = value;
    state_.still[i] = 1;
  } else if (!is_carried(i)) {  // a value carried forward is not a repeat
    if (++state_.still[i] == prepared.still_limits[i])
      record.hold_limit = hold_limit(i, value, still(i), prepared, history);
  }
  ++state_.good[i];
}

bool DataChecks::is_stuck(std::size_t sensor, const PreparedMode& prepared) const {
  return state_.still[sensor] >= std::max(prepared.still_limits[sensor], record(sensor).hold_limit) &&
         record(sensor).missing == 0 && model_->sensors[sensor].varies();
}

bool DataChecks::is_at_stop(std::size_t sensor, const PreparedMode& prepared) const {
  return is_trained_stop(sensor, state_.last[sensor], prepared) ||
         (state_.still[sensor] >= prepared.still_limits[sensor] && record(sensor).hold_limit >= kAbsurd);
}

bool DataChecks::has_recovered(std::size_t sensor) const {
  return state_.good[sensor] >= tuning::kGoodToClear;
}

void DataChecks::forget(std::size_t sensor) {
  state_.last[sensor] = kNoValue;
  state_.still[sensor] = state_.good[sensor] = 0;
  state_.records[sensor] = {};
}

void DataChecks::forget_all() {
  for (std::size_t sensor = 0; sensor < readings_.size(); ++sensor) forget(sensor);
}

void DataChecks::take_over(std::size_t sensor, const DataChecks& other, std::size_t from) {
  state_.last[sensor] = other.state_.last[from];
  state_.still[sensor] = other.state_.still[from];
  state_.good[sensor] = other.state_.good[from];
  state_.records[sensor] = other.state_.records[from];
  readings_[sensor] = other.readings_[from];
}

void DataChecks::restore(State saved) {
  const std::size_t sensors = readings_.size();
  if (saved.last.size() != sensors || saved.still.size() != sensors || saved.good.size() != sensors ||
      saved.records.size() != sensors)
    throw Error("the saved data checks belong to another model");
  state_ = std::move(saved);
}

double usable_value(const Sensor& sensor, double reading) {
  const bool usable =
      sensor.role != Role::kRetired && sensor.is_usable(reading) && is_possible(sensor, reading);
  return usable ? reading - sensor.offset : kNoValue;
}

double running_reading(const Sensor& sensor, double reading) {
  // A sensor that was constant while running has no range to judge by, but no stop makes it far larger.
  const bool outsized =
      std::abs(reading) >
      tuning::kImpossibleSpans * std::max({std::abs(sensor.lowest), std::abs(sensor.highest), 1.0});
  return outsized || is_missing(usable_value(sensor, reading)) ? kNoValue : reading;
}

}  // namespace eigenwatch
