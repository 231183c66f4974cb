#pragma once

#include "core/alert/alert.h"
#include "io/json.h"

// Reads what releases up to 0.3.0 kept of a monitor: in checkpoints of format 1, in fleets' states, and in
// the `resume` of their audit records.
namespace eigenwatch {

inline bool is_format_1_alert(const Json& json) { return json.contains("topic"); }
inline bool is_format_1_monitor(const Json& json) { return json.contains("tallies"); }

// These throw an Error if it is damaged.
Alert migrate_alert(const Json& old);

// The same state in today's layout. It lacks the charts, which then start afresh.
Json migrate_monitor(const Json& old);

}  // namespace eigenwatch
