#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/diagnose/fault.h"
#include "core/enum_names.h"
#include "core/reading.h"
#include "core/time.h"

// An event: the published record that an alert was raised, updated or cleared.
namespace eigenwatch {

struct Model;

enum class Change { kRaised, kUpdated, kCleared };
template <>
inline constexpr auto kNames<Change> = std::to_array<std::string_view>({"raised", "updated", "cleared"});

enum class Cause {
  kSensor,   // one instrument disagrees with the rest
  kProcess,  // the relations between many have changed
  kRegime,   // the relations hold, at an operating point not seen in training
  kData,     // missing, impossible, stale or silent
};
template <>
inline constexpr auto kNames<Cause> = std::to_array<std::string_view>({"sensor", "process", "regime",
                                                                       "data"});

enum class Severity { kAdvisory, kWarning, kCritical };
template <>
inline constexpr auto kNames<Severity> = std::to_array<std::string_view>({"advisory", "warning", "critical"});

// A sensor that an event names. Values are in its own units, at the event's time, and NaN where unknown.
struct Suspect {
  std::string sensor;
  std::optional<Fault> fault;
  double reading = kNoValue;
  double estimate = kNoValue;
  double uncertainty = kNoValue;  // twice the estimate's standard error
  double size = kNoValue;         // the sustained offset, with its sign; the standard deviation of noise
};

struct Event {
  Change change = Change::kRaised;
  std::string id;
  std::string asset;
  Time time;
  Time onset;
  Cause cause = Cause::kSensor;
  Severity severity = Severity::kWarning;
  std::vector<Suspect> suspects;  // likeliest first
  double score = 0;
  std::string summary;

  // The evidence: the model in service, its mode, and the sample as it was read.
  std::shared_ptr<const Model> model;
  std::size_t mode = 0;
  std::vector<double> readings;
};

// The same asset, onset and subject give the same id, so that a replay repeats the live one.
std::string alert_id(std::string_view asset, Time onset, std::string_view subject);

}  // namespace eigenwatch
