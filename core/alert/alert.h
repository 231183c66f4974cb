#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/alert/event.h"
#include "core/diagnose/findings.h"

// An alert, and the kinds of finding that it can report.
namespace eigenwatch {

// Readings that are stuck, missing or impossible.
struct DataFault {
  Fault fault = Fault::kMissing;
  SensorSet sensors;
  bool is_stale = false;  // the value is carried forward: the sensor has stopped reporting
};

// The asset as a whole has changed: either its relations, or only its operating point.
struct AssetChange {
  bool is_regime = false;  // the effects are then how far sensors are outside their trained ranges
  std::vector<Effect> effects;
  Baseline baseline;
  bool is_abrupt = false;
  std::optional<SampleNumber> driver_outside;  // when a driver was last outside its trained range
  SensorSet involved;                          // every sensor that has moved with it
  SampleNumber moved = 0;                      // when the process last moved quickly
  std::int64_t calm = 0;
};

// A tag that was constant in training has moved.
struct ConstantMoved {
  std::size_t sensor = 0;
  std::int64_t moves = 0;
};

struct UnknownMode {
  std::size_t sensor = 0;  // the mode column
};

struct Silence {};
struct SlowInput {};

using Finding =
    std::variant<SensorFault, DataFault, AssetChange, ConstantMoved, UnknownMode, Silence, SlowInput>;

struct Alert {
  std::string id;
  Finding finding;
  Severity severity = Severity::kWarning;
  bool was_warning = false;  // or worse, at any time
  Time onset;
  SampleNumber raised = 0;
  SampleNumber confirmed = 0;  // when the evidence last justified a warning
  SampleNumber next_review = 0;

  // A fault that comes and goes is one alert: it stays open for `linger` samples after it has recovered.
  std::optional<SampleNumber> recovered;
  SampleNumber linger = 0;

  // The pending event, if any. These are valid only until the end of the sample.
  std::optional<Change> change;
  std::string reason;

  [[nodiscard]] bool is_open() const { return change != Change::kCleared; }
  [[nodiscard]] bool is_active() const { return is_open() && !recovered; }

  template <typename Kind>
  [[nodiscard]] Kind* as() {
    return std::get_if<Kind>(&finding);
  }
  template <typename Kind>
  [[nodiscard]] const Kind* as() const {
    return std::get_if<Kind>(&finding);
  }

  // The sensors that the alert is about, likeliest first and without lookalikes.
  [[nodiscard]] SensorSet sensors() const;

  [[nodiscard]] Cause cause() const;

  [[nodiscard]] bool is_on_instruments() const {
    return as<SensorFault>() != nullptr || as<DataFault>() != nullptr;
  }

  // Whether the alert's sensors are excluded from the other sensors' estimates.
  [[nodiscard]] bool excludes() const {
    return is_active() &&
           (as<DataFault>() != nullptr || (as<SensorFault>() != nullptr && severity > Severity::kAdvisory));
  }
};

}  // namespace eigenwatch
