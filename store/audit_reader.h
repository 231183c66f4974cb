#pragma once

#include <functional>
#include <string_view>

#include "store/audit_format.h"

namespace eigenwatch {

// Both take the audit folder, or the state folder that holds it. They may run beside the daemon.

// Calls `each` with every whole line, oldest first, sound or not.
void read_audit(
    const Path& folder,
    const std::function<void(const Path& file, std::uint64_t line_number, std::string_view line)>& each);

// Returns the last record's link. Throws an Error that names the first place where the log is not as it
// was written: a record edited, removed or reordered, or the end cut off.
Link verify_audit(const Path& folder);

}  // namespace eigenwatch
