#pragma once

#include <array>
#include <optional>
#include <string>

#include "core/enum_names.h"
#include "core/time.h"
#include "io/json.h"

namespace eigenwatch {

enum class ActionType {
  // On an alert.
  kAcknowledge,
  kShelve,
  kUnshelve,
  kVerdict,
  // On an asset.
  kMaintain,
  kRelease,
  kAccept,
  // On an asset's model.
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

// Something that an operator asks the daemon to do.
struct Action {
  ActionType type = ActionType::kReload;
  std::string asset;
  std::string alert;  // its id
  std::string by;
  std::string note;
  std::string sensor;
  std::optional<std::size_t> samples;
  std::optional<Time> until;
  std::optional<Verdict> verdict;

  [[nodiscard]] bool is_on_alert() const { return type <= ActionType::kVerdict; }
  [[nodiscard]] bool is_on_model() const { return type >= ActionType::kPromote; }
};

// An action and its outcome, as the audit log has them.
struct ActionRecord {
  Action action;
  std::string summary;
};

Json to_json(const ActionRecord& record);
ActionRecord action_record_in(const Json& json);

}  // namespace eigenwatch
