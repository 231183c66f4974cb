#pragma once

#include <functional>
#include <string_view>

#include "store/audit_format.h"

namespace eigenwatch {

// All take the audit folder, or the state folder that holds it. They may run beside the daemon.
Path audit_folder(const Path& folder);

// Calls `each` with every whole line, oldest first, valid or not.
void read_audit(
    const Path& folder,
    const std::function<void(const Path& file, std::uint64_t line_number, std::string_view line)>& each);

// Calls `each` with the records whose `counter`, such as "seq", is above `after`, until it returns false.
// Finds the first of them without reading those before.
void read_audit_after(const Path& folder, const std::string& counter, std::uint64_t after,
                      const std::function<bool(Json record)>& each);

}  // namespace eigenwatch
