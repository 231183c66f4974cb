#include "cli/learning_arguments.h"

#include <fmt/format.h>

#include "core/train/options.h"

namespace eigenwatch::cli {

std::vector<Option> with_learning_options(std::vector<Option> own) {
  own.insert(own.begin() + 1,
             {{"--false-alarm-rate",
               {"P", Value::kNumber},
               "The share of normal samples that may be flagged as anomalous (default: 0.001)"},
              {"--ignore", "COL,...", "Columns to leave out of the model"},
              {"--from", "TIME", "Learn only from rows at or after this time"},
              {"--to", "TIME", "Learn only from rows at or before this time"},
              {"--exclude", "FROM..TO...", "A time range to leave out, such as a known fault"}});
  return with_sampling_options(std::move(own));
}

double false_alarm_rate_of(const Arguments& arguments) {
  FitOptions options;
  options.false_alarm_rate = arguments.number("--false-alarm-rate").value_or(options.false_alarm_rate);
  try {
    validate(options);
  } catch (const Error& error) {
    throw UsageError("{}", error.what());
  }
  return options.false_alarm_rate;
}

TimeChoice times_of(const Arguments& arguments, const HistoryReader& history) {
  TimeChoice times;
  if (const auto from = arguments.text("--from"))
    times.window.from = time_in(history, arguments, "--from", *from);
  if (const auto to = arguments.text("--to")) times.window.to = time_in(history, arguments, "--to", *to);
  if (times.window.from > times.window.to) throw UsageError("--from is later than --to");
  for (const std::string& range : arguments.all("--exclude")) {
    const std::size_t dots = range.find("..");
    if (dots == std::string::npos) throw UsageError("--exclude takes FROM..TO, not \"{}\"", range);
    times.excluded.push_back({time_in(history, arguments, "--exclude", range.substr(0, dots)),
                              time_in(history, arguments, "--exclude", range.substr(dots + 2))});
    if (times.excluded.back().from > times.excluded.back().to)
      throw UsageError("--exclude {} ends before it starts", range);
  }
  return times;
}

std::string settings_of(const Arguments& arguments) {
  std::vector<std::string> words;
  for (const auto& [name, values] : arguments.given) {
    if (is_one_of(name, {"log", "--out", "--update", "--tags", "--groups", "--json"})) continue;
    for (const std::string& value : values) words.push_back(fmt::format("{} {}", name, value));
  }
  return fmt::format("{}", fmt::join(words, " "));
}

}  // namespace eigenwatch::cli
