#include "replay/convert.h"

#include "cli/log_arguments.h"
#include "cli/terminal.h"

namespace eigenwatch::cli {
namespace {

void run_convert(const Arguments& arguments) {
  const Sampling sampling = sampling_of(arguments);
  Log log = open_log(arguments);
  Output output("-");
  ProgressBar bar("Converting");
  const std::vector<std::string> account = convert(log, sampling, output, std::ref(bar));
  output.commit();
  bar.erase();
  say(account);
}

}  // namespace

Command convert_command() {
  return {"convert", "Print a log as it is understood: CSV, times in UTC, a column a sensor",
          "eigenwatch convert export.csv --timezone Europe/Berlin | head",
          with_log_options(with_sampling_options({})), run_convert};
}

}  // namespace eigenwatch::cli
