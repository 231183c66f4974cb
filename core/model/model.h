#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/channels.h"
#include "core/enum_names.h"
#include "core/linalg/pca.h"
#include "core/model/charts.h"
#include "core/model/running_gate.h"
#include "core/reading.h"
#include "core/resampling.h"
#include "core/time.h"

// The model: sensors, operating modes, relations and limits.
namespace eigenwatch {

enum class Role {
  kChecked,   // checked against the others
  kDriver,    // ambient or load: explains the others, and may go where training did not
  kConstant,  // never moved in training
  kSwitch,    // on/off, or a set-point with a few values
  kRetired,
  kUnmodelled,  // in a raw-checks model: it varies, and no more is known
};
template <>
inline constexpr auto kNames<Role> = std::to_array<std::string_view>({"checked", "driver", "constant",
                                                                      "switch", "retired", "unmodelled"});

struct Sensor {
  std::string name;
  std::vector<std::string> aliases;  // former names too
  std::string description;
  std::string unit;
  std::optional<double> range_low;  // the instrument's range: readings beyond it are impossible
  std::optional<double> range_high;
  Role role = Role::kChecked;
  double lowest = 0;  // the range seen in training
  double highest = 0;
  double offset = 0;                  // subtracted from every reading, after a rebaseline
  std::vector<double> missing_codes;  // values such as -9999 that training showed to mean "no reading"
  std::uint32_t missing_limit = 0;    // this many missing in a row is a fault

  // Whether it takes part in the relations between sensors.
  [[nodiscard]] bool related() const { return role == Role::kChecked || role == Role::kDriver; }

  // How far a value, less its offset, lies outside the trained range, as a share of that range.
  [[nodiscard]] double outside(double value) const {
    const double beyond = std::max(lowest - value, value - highest);
    return beyond > 0 ? beyond / (highest - lowest) : 0;
  }

  // Whether the sensor keeps changing when it is healthy.
  [[nodiscard]] bool varies() const { return related() || role == Role::kUnmodelled; }

  [[nodiscard]] bool can_read(double reading) const {
    return std::abs(reading) < kAbsurd && reading >= range_low.value_or(reading) &&
           reading <= range_high.value_or(reading);
  }

  [[nodiscard]] bool is_missing_code(double reading) const {
    return std::ranges::count(missing_codes, reading) > 0;
  }

  // Whether the reading is a measurement at all. Training and scoring both go by this.
  [[nodiscard]] bool is_usable(double reading) const {
    return can_read(reading) && !is_missing_code(reading);
  }

  // The old name stays as an alias, so that old history files and open alerts still match.
  void rename(std::string new_name) {
    aliases.push_back(std::exchange(name, std::move(new_name)));
    std::erase(aliases, name);
  }

  [[nodiscard]] std::string label() const {
    return description.empty() ? name : name + " (" + description + ")";
  }
};

// The relations between sensors in each view. Factors are in the sensors' own units, so that they merge.
struct Relationships {
  Vector unit;             // each sensor's spread; 0 leaves it out
  Matrix lag_weights;      // sensors × kLags
  Vector drift_allowance;  // the variance of the slow movement that training was too short to rule out
  std::array<Factor, kViews> factors;
  std::array<Index, kViews> ranks{};  // see low_rank.h; 0 for the exact relations
};

// Where each channel reaches a score of 1, in standardized residuals.
struct ChannelLimits {
  Vector centre;  // the usual value; 0 unless the channel is squared
  Vector bound;   // the distance from the centre to the limit
};

struct Limits {
  std::array<Vector, kViews> clip;  // no more of a residual than this enters an average
  std::array<double, kViews> distance_clip{};
  std::array<ChannelLimits, kSensorChannels.size()> sensor;
  ChannelLimits asset;  // an entry for each asset channel
};

// How a healthy sensor behaved in held-out training data.
struct SensorProfile {
  double error = 1;                // its residual's spread, as a multiple of what the relations expect
  double memory = 0;               // the residual's correlation with the previous one
  double persistence = 0;          // its correlation with the one kPersistenceLag samples before
  std::uint32_t still_limit = 0;   // this many repeats of a value is stuck; 0 for no limit
  std::optional<double> rests_at;  // a value it may keep for any time, such as a closed valve's 0
  double jump = 1;                 // the spread of its change residual, wider if that has a heavy tail
  double jitter = 1;               // the mean size of its change residual
  double most_jitter = 1;          // the highest moving average of that, as a multiple of it
  bool stepwise = false;           // it moves only in steps, as a set-point does
};
constexpr int kPersistenceLag = 16;

struct HeldOutPeriod {
  Time from;
  Time to;
  std::uint64_t rows = 0;
  std::uint64_t false_alarms = 0;
};

// One operating condition, with its own PCA, relations and limits.
struct Mode {
  std::optional<double> label;  // the mode column's value, where modes come from a column
  Pca pca;
  Vector stability;  // for each component, the least cosine between it and its match in a fold's fit
  PcaStatistics pca_statistics_limits;  // of T² and SPE, calibrated out of sample
  Relationships relationships;
  Limits limits;
  std::vector<ChartFit> charts;  // in the order of Chart
  std::vector<SensorProfile> profiles;
  std::vector<HeldOutPeriod> held_out;
};

struct Provenance {
  std::string version;
  std::string data_hash;
  std::string parent;  // the model that this one was made from
  std::vector<std::string> sources;
  std::string settings;
  bool timed = true;  // false if the history had no times, and rows were numbered
  Time from;
  Time to;
  std::uint64_t rows_read = 0;
};

// Immutable once fitted, and known by its hash.
struct Model {
  std::string hash;  // set by whoever stores or loads it
  int format = 0;    // of the file that it was read from, or 0
  std::vector<Sensor> sensors;
  std::vector<Mode> modes;
  std::optional<std::size_t> mode_sensor;
  std::uint32_t transition = 0;  // how many samples a change of mode may take
  std::optional<RunningCondition> running;
  Duration period{};     // zero if unknown
  Duration fast_step{};  // samples closer than this come faster than they did in training
  Resampling resampling = Resampling::kMean;
  double false_alarm_rate = 0;
  bool provisional = false;
  Provenance provenance;
  std::vector<std::string> notes;  // what the fit left out and why, and what it cannot promise

  // See raw_checks_model.h.
  [[nodiscard]] bool is_raw_checks_only() const { return modes.front().pca.components() == 0; }
  [[nodiscard]] double rows() const;
  [[nodiscard]] std::vector<std::string> sensor_names() const;

  // The sensors' names, followed by their aliases.
  [[nodiscard]] std::vector<std::string> known_names() const;

  // By its name or an alias.
  [[nodiscard]] std::optional<std::size_t> find_sensor(std::string_view name) const;
};

// Whether samples this far apart are too far for one to predict the next.
inline bool is_gap(Duration step, Duration period) {
  return period > Duration::zero() && (step < Duration::zero() || step - period > period * 3 / 2);
}

}  // namespace eigenwatch
