#pragma once

#include <string>
#include <string_view>

#include "ingest/log/layout.h"

namespace eigenwatch {

// Whether a heading says that its column holds the time.
bool is_time_name(std::string_view name);

// Decides from headings and first rows what each column is for, and how times are written.
void assign_uses(Head head, const std::string& file_name, const LogOptions& options, Layout& layout);

}  // namespace eigenwatch
