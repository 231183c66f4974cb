#pragma once

#include "cli/history_arguments.h"

// The options of the commands that fit models on history files.
namespace eigenwatch::cli {

std::vector<Option> with_learning_options(std::vector<Option> own);

double false_alarm_rate_of(const Arguments& arguments);
TimeChoice times_of(const Arguments& arguments, const HistoryReader& history);

// The options that were given, except for file names, as text for the model's provenance.
std::string settings_of(const Arguments& arguments);

}  // namespace eigenwatch::cli
