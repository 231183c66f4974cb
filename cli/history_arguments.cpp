#include "cli/history_arguments.h"

#include <algorithm>

#include "ingest/history/local_clock.h"

namespace eigenwatch::cli {

std::vector<Option> with_log_options(std::vector<Option> own, Option::Need logs) {
  own.insert(own.begin(),
             {"LOG", "LOG...", "CSV or JSON Lines, compressed or not; - is standard input", logs});
  if (std::ranges::count(own, "--asset", &Option::name) == 0) {
    own.push_back({"--asset", "NAME", "Whose rows to take, where the log holds several assets"});
  }
  own.insert(
      own.end(),
      {{"--date-order",
        {"dmy|mdy|ymd", Value::kChoice},
        "How dates are written, where the file leaves it open"},
       {"--timezone", "ZONE", "The zone of times without an offset, like Europe/Berlin (default: UTC)"},
       {"--missing", "CODE...", "Values that mean no reading, like -9999"},
       {"--max-age", kDurationValue,
        "How long a tag's last value stands in for it (default: 1h or 100 periods)"},
       {"--time-column", "NAME|none", "The column with the time, where the guess is wrong"},
       {"--decimal", {".|,", Value::kChoice}, "The decimal mark, where the file leaves it open"},
       {"--encoding", "NAME", "The text encoding, if not Unicode or windows-1252"},
       {"--skip-bad-lines", "", "Count lines that cannot be read, and go on"}});
  return own;
}

std::vector<Option> with_sampling_options(std::vector<Option> own) {
  own.push_back({"--period", kDurationValue, "Resample to one sample in this time, like 5m"});
  own.push_back(
      {"--resample", {"mean|last", Value::kChoice}, "How faster readings become one sample (default: mean)"});
  return own;
}

HistoryReader open_log(const Arguments& arguments, bool keeps_assets_apart) {
  HistoryOptions options{.date_order = arguments.choice<DateOrder>("--date-order"),
                         .timezone = arguments.text("--timezone"),
                         .missing = arguments.list("--missing"),
                         .encoding = arguments.text("--encoding"),
                         .time_column = arguments.text("--time-column"),
                         .asset = arguments.text("--asset"),
                         .skip_bad_lines = arguments.flag("--skip-bad-lines"),
                         .keeps_assets_apart = keeps_assets_apart};
  if (const auto mark = arguments.text("--decimal")) options.decimal = mark->front();
  try {
    if (options.timezone) TimeZone(*options.timezone).instants({});
  } catch (const Error& error) {
    throw UsageError("--timezone: {}", error.what());
  }
  return {{arguments.all("LOG").begin(), arguments.all("LOG").end()}, std::move(options)};
}

Sampling sampling_of(const Arguments& arguments) {
  const Sampling sampling{arguments.duration("--period"),
                          arguments.choice<Resampling>("--resample").value_or(Resampling::kMean),
                          arguments.duration("--max-age")};
  if (sampling.period == Duration::zero()) throw UsageError("--period must be longer than zero");
  return sampling;
}

Time time_in(const HistoryReader& history, const Arguments& arguments, const std::string& option,
             const std::string& text) {
  using namespace std::chrono_literals;
  if (!history.timed()) {
    const std::optional<Time> row = parse_count(text, 1s);
    if (!row)
      throw UsageError("{} takes a row number here, as the log has no times, not \"{}\"", option, text);
    return *row - 1s;
  }
  const std::optional<Time> time = parse_time(text);
  if (!time) throw UsageError("{} takes a time such as 2026-03-01T08:00, not \"{}\"", option, text);
  const std::optional<ParsedTimestamp> stamp = parse_stamp(text);
  if (!stamp || stamp->offset || !arguments.flag("--timezone")) return *time;
  const TimeZone::Instants instants = TimeZone(arguments.required("--timezone")).instants(*time);
  if (instants.count == 0) throw UsageError("{}: {} is skipped for summer time", option, text);
  return instants.first;
}

void refuse_overwriting(const Arguments& arguments, const std::vector<std::string>& outputs,
                        const std::vector<std::string>& inputs) {
  std::vector<std::pair<Path, std::string>> taken;
  const auto resolved = [](const std::string& path) {
    std::error_code ignored;
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path, ignored), ignored);
  };
  for (const std::string& input : inputs) {
    for (const std::string& path : arguments.all(input)) {
      if (path != "-") taken.emplace_back(resolved(path), input);
    }
  }
  for (const std::string& output : outputs) {
    if (!arguments.flag(output) || arguments.required(output) == "/dev/null") continue;
    const Path path = resolved(arguments.required(output));
    const auto clash = std::ranges::find(taken, path, &std::pair<Path, std::string>::first);
    if (clash != taken.end())
      throw UsageError("{} and {} are both {}", output, clash->second, arguments.required(output));
    taken.emplace_back(path, output);
  }
}

}  // namespace eigenwatch::cli
