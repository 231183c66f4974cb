#include "cli/history_arguments.h"

#include <algorithm>

#include "ingest/history/time_zone.h"

namespace eigenwatch::cli {

std::vector<Option> with_history_options(std::vector<Option> own, Option::Need files) {
  own.insert(own.begin(),
             {"LOG", "LOG...",
              "History files: CSV or JSON Lines, compressed or not. Give - for standard input", files});
  if (std::ranges::count(own, "--asset", &Option::name) == 0) {
    own.push_back(
        {"--asset", "NAME", "The asset whose rows to read, if the history file has several assets"});
  }
  own.insert(
      own.end(),
      {{"--date-order",
        {"dmy|mdy|ymd", Value::kChoice},
        "The order of day, month and year, if the dates are ambiguous"},
       {"--timezone", "ZONE",
        "The time zone of times that have no UTC offset, like Europe/Berlin (default: UTC)"},
       {"--missing", "CODE...", "Values that mean no reading, like -9999"},
       {"--max-age", kDurationValue,
        "How long a tag's last value is carried forward (default: the longer of 1h and 100 periods)"},
       {"--time-column", "NAME|none", "The column that contains the time, if the wrong one is detected"},
       {"--decimal", {".|,", Value::kChoice}, "The decimal mark, if the numbers are ambiguous"},
       {"--encoding", "NAME", "The text encoding, if it is not Unicode or windows-1252"},
       {"--skip-bad-lines", "", "Skip and count the lines that cannot be read, instead of stopping"}});
  return own;
}

std::vector<Option> with_sampling_options(std::vector<Option> own) {
  own.push_back({"--period", kDurationValue, "Resample the readings to one sample per period, like 5m"});
  own.push_back({"--resample",
                 {"mean|last", Value::kChoice},
                 "Whether a sample is the mean or the last of the readings in its period (default: mean)"});
  return own;
}

HistoryReader open_history(const Arguments& arguments, bool keeps_assets_apart) {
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
      throw UsageError("the history file has no times, so {} takes a row number, not \"{}\"", option, text);
    return *row - 1s;
  }
  const std::optional<Time> time = parse_time(text);
  if (!time) throw UsageError("{} takes a time such as 2026-03-01T08:00, not \"{}\"", option, text);
  const std::optional<ParsedTimestamp> stamp = parse_stamp(text);
  if (!stamp || stamp->offset || !arguments.flag("--timezone")) return *time;
  const TimeZone::Instants instants = TimeZone(arguments.required("--timezone")).instants(*time);
  if (instants.count == 0)
    throw UsageError("{}: the local time {} does not exist, because the clocks skip it for summer time",
                     option, text);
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
      throw UsageError("{} and {} both name the file {}, which would be overwritten; give another file",
                       output, clash->second, arguments.required(output));
    taken.emplace_back(path, output);
  }
}

}  // namespace eigenwatch::cli
