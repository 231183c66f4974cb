#pragma once

#include <array>
#include <optional>
#include <string>

#include "core/names.h"
#include "core/time.h"
#include "io/json.h"

namespace eigenwatch {

enum class ActionType {
  // Of an alert.
  kAcknowledge,
  kShelve,
  kUnshelve,
  kVerdict,
  // Of an asset.
  kMaintain,
  kRelease,
  kAccept,
  // That change its model.
  kPromote,
  kRollback,
  kRebaseline,
  kRetire,
  kReload,
};
template <>
inline constexpr auto kNames<ActionType> =
    std::to_array<std::string_view>({"acknowledge", "shelve", "unshelve", "verdict", "maintain", "release",
                                     "accept", "promote", "rollback", "rebaseline", "retire", "reload"});

enum class Verdict { kSensorFault, kProcessFault, kNewNormal, kFalseAlarm };
template <>
inline constexpr auto kNames<Verdict> = std::to_array<std::string_view>({"sensor_fault", "process_fault",
                                                                         "new_normal", "false_alarm"});

constexpr std::size_t kSamplesToAccept = 500;
constexpr std::size_t kSamplesToRebaseline = 100;

// What an operator asks.
struct Action {
  ActionType type = ActionType::kReload;
  std::string asset;
  std::string alert;
  std::string by;
  std::string note;
  std::string sensor;
  std::optional<std::size_t> samples;
  std::optional<Time> until;
  std::optional<Verdict> verdict;

  [[nodiscard]] bool is_of_alert() const { return type <= ActionType::kVerdict; }
};

// From a request to the API. Throws an Error that names the key and the rule.
Action parse_action(const Json& request, Time now);

// The fields of its audit record.
Json record_of(const Action& action, const std::string& summary);

}  // namespace eigenwatch
