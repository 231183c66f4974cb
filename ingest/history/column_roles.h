#pragma once

#include <string>

#include "ingest/history/layout.h"

namespace eigenwatch {

// Decides from headings and first rows what each column is for, and how times are written.
void assign_column_roles(Head head, const std::string& file_name, const HistoryOptions& options,
                         Layout& layout);

}  // namespace eigenwatch
