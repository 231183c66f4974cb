#pragma once

#include <vector>

#include "cli/command.h"
#include "replay/sampling.h"

// The options of every command that reads history files.
namespace eigenwatch::cli {

// Adds LOG... before a command's own options, and the options for reading after them.
std::vector<Option> with_history_options(std::vector<Option> own, Option::Need files = Option::kRequired);

// --period and --resample, for the commands that make samples without a model.
std::vector<Option> with_sampling_options(std::vector<Option> own);

inline bool is_standard_output(const std::optional<std::string>& path) {
  return path == "-" || path == "/dev/stdout";
}

HistoryReader open_history(const Arguments& arguments, bool keeps_assets_apart = false);
Sampling sampling_of(const Arguments& arguments);

// Parses an option's value as a time in the --timezone, or as a row number if the history has no times.
Time time_in(const HistoryReader& history, const Arguments& arguments, const std::string& option,
             const std::string& text);

// Throws a UsageError if an output file would overwrite an input file or another output.
void refuse_overwriting(const Arguments& arguments, const std::vector<std::string>& outputs,
                        const std::vector<std::string>& inputs);

}  // namespace eigenwatch::cli
