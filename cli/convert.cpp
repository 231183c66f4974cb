#include "replay/convert.h"

#include "cli/history_arguments.h"
#include "cli/terminal.h"

namespace eigenwatch::cli {
namespace {

void run_convert(const Arguments& arguments) {
  const Sampling sampling = sampling_of(arguments);
  HistoryReader history = open_history(arguments);
  OutputFile output("-");
  ProgressBar bar("Converting");
  const std::vector<std::string> read_notes = convert(history, sampling, output, std::ref(bar));
  output.commit();
  bar.erase();
  say(read_notes);
}

}  // namespace

Command convert_command() {
  return {"convert",
          "Print a history file as eigenwatch reads it: CSV with times in UTC and one column per sensor",
          "eigenwatch convert export.csv --timezone Europe/Berlin | head",
          with_history_options(with_sampling_options({})), run_convert};
}

}  // namespace eigenwatch::cli
