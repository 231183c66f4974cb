#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/align/sample.h"
#include "core/detect/prepared_mode.h"
#include "core/detect/sample_history.h"

namespace eigenwatch {

// The checks that need no relations: which readings are missing, impossible or stuck.
class DataChecks {
 public:
  // The part of a sensor's state that only unusual readings change.
  struct Record {
    std::int64_t missing = 0;  // in a row
    bool impossible = false;
    double hold_limit = 0;  // the stuck limit for the present constant run, once computed
  };

  // The state that every reading changes is kept in arrays of doubles, for the vector kernels.
  struct State {
    std::vector<double> last;
    std::vector<double> still;  // readings in a row with that value
    std::vector<double> good;   // usable readings since its last fault, until it has recovered
    std::vector<Record> records;
  };

  // The model must outlive this.
  explicit DataChecks(const Model& model);

  void take(const Sample& sample, const PreparedMode& prepared, const History& history);

  // The last sample's raw readings, and the same less their offsets, with NaN where unusable.
  [[nodiscard]] const std::vector<double>& readings() const { return readings_; }
  [[nodiscard]] const std::vector<double>& clean() const { return clean_; }
  [[nodiscard]] bool is_complete() const { return is_complete_; }
  [[nodiscard]] bool is_carried(std::size_t sensor) const {
    return !carried_.empty() && carried_[sensor] != 0;
  }

  // The sensors whose readings were not routine. No others can have a fault.
  [[nodiscard]] std::span<const std::uint32_t> unusual() const { return {unusual_.data(), unusual_count_}; }

  [[nodiscard]] const Record& record(std::size_t sensor) const { return state_.records[sensor]; }
  [[nodiscard]] std::int64_t still(std::size_t sensor) const {
    return static_cast<std::int64_t>(state_.still[sensor]);
  }
  [[nodiscard]] bool is_stuck(std::size_t sensor, const PreparedMode& prepared) const;

  // Whether the sensor reads a value at which it may stay for any time, such as an end stop.
  [[nodiscard]] bool is_at_stop(std::size_t sensor, const PreparedMode& prepared) const;

  // Starts the count of good readings that has_recovered() waits for.
  void mark_faulty(std::size_t sensor) { state_.good[sensor] = 0; }
  [[nodiscard]] bool has_recovered(std::size_t sensor) const;
  [[nodiscard]] bool is_failing(std::size_t sensor) const { return state_.good[sensor] == 0; }

  void forget(std::size_t sensor);
  void forget_all();
  void take_over(std::size_t sensor, const DataChecks& other, std::size_t from);

  [[nodiscard]] const State& state() const { return state_; }

  // Throws an Error if `saved` is of another width.
  void restore(State saved);

 private:
  void take_unusual(std::size_t i, const PreparedMode& prepared, const History& history);

  const Model* model_;
  std::vector<double> offsets_;
  std::vector<double> routine_lowest_;  // the trained range; empty if no reading is routine
  std::vector<double> routine_highest_;
  State state_;
  std::vector<double> readings_;
  std::vector<double> clean_;
  std::vector<std::uint8_t> carried_;
  std::vector<std::uint32_t> unusual_;
  std::size_t unusual_count_ = 0;
  bool is_complete_ = false;
};

// The reading less its offset, or NaN if it is missing or impossible.
double usable_value(const Sensor& sensor, double reading);

// The reading for the running condition. NaN if the sensor has failed, which must not look like a stop.
double running_reading(const Sensor& sensor, double reading);

}  // namespace eigenwatch
