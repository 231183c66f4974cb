#include "cli/command.h"
#include "cli/terminal.h"
#include "core/text.h"
#include "daemon/app/daemon.h"
#include "daemon/app/dry_run.h"
#include "ingest/decode/decoder.h"
#include "io/log.h"
#include "io/user_text.h"

namespace eigenwatch::cli {
namespace {

std::string quality_text(double value) {
  if (has_same_bits(value, kAmbiguousQuality)) return "0, taken as bad";
  if (has_same_bits(value, kBadQuality)) return "bad";
  return is_missing(value) ? "not a number" : "good";
}

std::vector<std::string> tag_row(const std::string& asset, const std::string& name,
                                 const TagReport::Tag& tag) {
  const Duration span = elapsed(tag.first_time, tag.last_time);
  const Duration lag = std::chrono::duration_cast<std::chrono::milliseconds>(tag.lag);
  return {name,
          std::to_string(tag.readings),
          asset,
          tag.sensor.empty() ? "no match" : tag.sensor,
          is_missing(tag.value) ? "missing" : fmt::format("{:.8g}", tag.value),
          quality_text(tag.value),
          tag.time ? format_time(*tag.time) : "on arrival",
          span > Duration::zero() ? format_duration(span / (tag.readings - 1)) : "",
          tag.time ? format_duration(std::chrono::abs(lag)) + (lag < Duration::zero() ? " ahead" : "") : ""};
}

void print_tag_report(const TagReport& tag_report) {
  std::vector<std::vector<std::string>> rows{
      {"tag", "readings", "asset", "sensor", "last value", "quality", "time", "every", "lag"}};
  std::size_t unmatched = 0;
  std::vector<std::string> unusable;
  bool is_ambiguous = false;
  for (const auto& [key, tag] : tag_report.tags) {
    rows.push_back(tag_row(key.first, key.second, tag));
    unmatched += tag.sensor.empty() ? 1 : 0;
    if (!tag.sensor.empty() && tag.missing == tag.readings) unusable.push_back(key.second);
    is_ambiguous |= has_same_bits(tag.value, kAmbiguousQuality);
  }
  print(tag_report.tags.empty() ? "No readings arrived." : table(rows));
  if (unmatched > 0)
    print(fmt::format(
        R"({} matched no sensor. Map them to sensors with an asset's "tags" or "tag_prefix" in the config.)",
        count_of(unmatched, "tag")));
  if (!unusable.empty())
    print(printable(fmt::format("Every reading of {} was missing.", list_of(unusable, 20))));
  if (is_ambiguous) print(std::string(kAmbiguousQualityAdvice));
  for (const auto& [input, refusal] : tag_report.refusals) {
    if (!refusal.empty()) print(printable(fmt::format("{}: {}", input, refusal)));
  }
  for (const auto& [asset, sensors] : tag_report.missing)
    print(printable(fmt::format("{}: no readings arrived for {}.", asset, list_of(sensors, 20))));
  for (const auto& [reason, count] : tag_report.rejected)
    print(fmt::format("Skipped {}: {}.", count_of(count, "message"), reason));
}

void run_service(const Arguments& arguments) {
  const std::optional<Duration> listening = arguments.duration("--dry-run");
  const Config config = load_config(arguments.required("--config"),
                                    arguments.flag("--check") ? Secrets::kCheck : Secrets::kRead);
  if (arguments.flag("--check")) {
    for (const std::string& line : check_daemon(config)) print(printable(line));
    print("The config is sound.");
  } else if (listening) {
    print_tag_report(dry_run(config, *listening));
  } else {
    if (arguments.flag("--quiet")) log_only_errors();
    run_daemon(config);
  }
}

}  // namespace

Command run_command() {
  return {"run",
          "Run the daemon: monitor live readings, publish alerts and keep the audit log",
          "eigenwatch run --config /etc/eigenwatch/eigenwatch.json",
          {{"--config", "FILE", "The daemon's config file", Option::kRequired},
           {"--check", "", "Check the config file and its models, then exit"},
           {"--dry-run", kDurationValue,
            "Listen for this long, like 30s, then show how each tag was read and which sensor it matches, "
            "and exit"},
           {"--quiet", "", "Write only errors to standard error"}},
          run_service};
}

}  // namespace eigenwatch::cli
