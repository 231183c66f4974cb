#pragma once

#include <string>
#include <vector>

#include "io/file.h"
#include "replay/sampling.h"

namespace eigenwatch {

// Writes the log as understood: CSV, the time in UTC first, a column a sensor, empty where missing.
// Returns the account of what was read.
std::vector<std::string> convert(HistoryReader& history, const Sampling& sampling, OutputFile& output,
                                 const Progress& progress);

}  // namespace eigenwatch
