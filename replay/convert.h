#pragma once

#include <string>
#include <vector>

#include "io/file.h"
#include "replay/sampling.h"

namespace eigenwatch {

// Writes the history as it was read: CSV with the time in UTC, then one column per sensor, empty where a
// reading is missing. Returns the notes on what was read.
std::vector<std::string> convert(HistoryReader& history, const Sampling& sampling, OutputFile& output,
                                 const Progress& progress);

}  // namespace eigenwatch
