#pragma once

#include "cli/history_arguments.h"

// The options of the commands that learn from a log.
namespace eigenwatch::cli {

std::vector<Option> with_learning_options(std::vector<Option> own);

double false_alarm_rate_of(const Arguments& arguments);
TimeChoice times_of(const Arguments& arguments, const HistoryReader& history);

// For a model's record: those that were given, but for the names of files.
std::string settings_of(const Arguments& arguments);

}  // namespace eigenwatch::cli
