#include "cli/command.h"
#include "cli/terminal.h"
#include "core/text.h"
#include "daemon/app/daemon.h"
#include "daemon/app/dry_run.h"
#include "io/log.h"
#include "io/user_text.h"

namespace eigenwatch::cli {
namespace {

void print_tag_report(const TagReport& tag_report) {
  std::vector<std::vector<std::string>> rows{{"tag", "readings", "asset", "sensor"}};
  std::size_t unmatched = 0;
  for (const auto& [key, tag] : tag_report.tags) {
    rows.push_back(
        {key.second, std::to_string(tag.readings), key.first, tag.sensor.empty() ? "no match" : tag.sensor});
    unmatched += tag.sensor.empty() ? 1 : 0;
  }
  print(tag_report.tags.empty() ? "No readings arrived." : table(rows));
  if (unmatched > 0)
    print(fmt::format(
        R"({} matched no sensor. Map them to sensors with an asset's "tags" or "tag_prefix" in the config.)",
        count_of(unmatched, "tag")));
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
            "Listen for this long, like 30s, then show which of the tags received match a sensor, and exit"},
           {"--quiet", "", "Write only errors to standard error"}},
          run_service};
}

}  // namespace eigenwatch::cli
