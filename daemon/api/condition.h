#pragma once

#include "core/enum_names.h"
#include "store/alert_record.h"

namespace eigenwatch {

// How an asset or an alert is shown, from the least pressing to the most.
enum class Condition {
  kCleared,
  kNormal,
  kStopped,
  kLearning,
  kMaintenance,
  kWaiting,
  kShelved,
  kAcknowledged,
  // The severities of alerts that nobody has answered.
  kAdvisory,
  kWarning,
  kCritical,
};
template <>
inline constexpr auto kNames<Condition> =
    std::to_array<std::string_view>({"cleared", "normal", "stopped", "learning", "maintenance", "waiting",
                                     "shelved", "acknowledged", "advisory", "warning", "critical"});

// The API's number for it, where a normal asset has 0.
constexpr int urgency_of(Condition condition) {
  return static_cast<int>(condition) - static_cast<int>(Condition::kNormal);
}

inline Condition condition_of(const AlertRecord& alert, Time now) {
  if (alert.is_unanswered(now)) return *from_name<Condition>(name_of(alert.diagnosis.severity));
  return alert.cleared           ? Condition::kCleared
         : alert.is_shelved(now) ? Condition::kShelved
                                 : Condition::kAcknowledged;
}

}  // namespace eigenwatch
