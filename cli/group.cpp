#include <fmt/format.h>

#include "cli/learning_arguments.h"
#include "cli/terminal.h"
#include "core/size_limits.h"
#include "core/text.h"
#include "ingest/history/tag_sheet.h"
#include "replay/group_files.h"
#include "store/model_file.h"

namespace eigenwatch::cli {
namespace {

constexpr std::array<std::string_view, kNames<UngroupedReason>.size()> kUngroupedLabels{
    "Not related to any other tag", "Related only to groups that are full", "Constant",
    "On/off tags or set-points", "Empty, or counters"};

std::string describe_proposal(const Proposal& proposal) {
  std::string text;
  for (const auto& [name, sensors, closeness] : proposal.assets) {
    text += printable(fmt::format("{}, {}{}: {}", name, count_of(sensors.size(), "tag"),
                                  closeness ? fmt::format(", closeness {:.2f}", *closeness) : "",
                                  fmt::join(sensors, ", "))) +
            '\n';
  }
  for (std::size_t reason = 0; reason < kUngroupedLabels.size(); ++reason) {
    std::vector<std::string> names;
    for (const auto& [name, why] : proposal.ungrouped) {
      if (why == static_cast<UngroupedReason>(reason)) names.push_back(name);
    }
    if (!names.empty())
      text += printable(fmt::format("{}: {}", kUngroupedLabels[reason], fmt::join(names, ", "))) + '\n';
  }
  return text + fmt::format("Found {}, leaving {} ungrouped.", count_of(proposal.assets.size(), "group"),
                            count_of(proposal.ungrouped.size(), "tag"));
}

void write_site(HistoryReader& history, const FitRequest& request, const Proposal& proposal,
                const Path& folder, bool keeps_groups) {
  if (proposal.assets.empty()) throw Error("no tags move together, so there are no groups to fit");
  std::error_code failure;
  std::filesystem::create_directories(folder / "models", failure);
  if (failure) throw Error("cannot create {}: {}", (folder / "models").string(), failure.message());
  if (!keeps_groups) write_file_atomically(folder / "groups.json", to_text(to_json(proposal), 2) + '\n');

  ProgressBar bar("Fitting");
  const auto write = [&](std::size_t asset, Model model) {
    write_file_atomically(folder / model_file_of(proposal.assets[asset]),
                          encode_model(std::move(model)).text);
  };
  const std::vector<std::string> failures =
      fit_assets(history, request, proposal.assets, write, std::ref(bar));
  bar.erase();
  for (std::size_t i = 0; i < failures.size(); ++i) {
    if (!failures[i].empty()) say(fmt::format("Left out {}: {}", proposal.assets[i].name, failures[i]));
  }
  const auto fitted = static_cast<std::size_t>(std::ranges::count(failures, ""));
  if (fitted == 0) throw Error("no group could be fitted");
  write_file_atomically(folder / "eigenwatch.json", config_for(proposal.assets, failures));
  say(fmt::format("Wrote {} and the config file {}. Use it with `replay --config` or `run --config`.",
                  count_of(fitted, "model"), (folder / "eigenwatch.json").string()));
}

// Refuses to overwrite files that the user may have edited. Returns whether --groups names the folder's own
// groups.json.
bool check_folder(const Arguments& arguments, const Path& folder) {
  std::error_code ignored;
  const bool own_groups =
      std::filesystem::equivalent(arguments.text("--groups").value_or(""), folder / "groups.json", ignored);
  for (const Path& file : {folder / "eigenwatch.json", folder / "groups.json"}) {
    if (std::filesystem::exists(file, ignored) && !(own_groups && file.filename() == "groups.json"))
      throw Error("{} exists; remove it, or give another --out", file.string());
  }
  return own_groups;
}

void run_group(const Arguments& arguments) {
  const auto most_tags =
      static_cast<std::size_t>(arguments.whole("--max-size").value_or(GroupOptions().most_tags));
  if (most_tags < 2 || most_tags > kMaxSensors)
    throw UsageError("--max-size must be from 2 to {}", kMaxSensors);
  const std::optional<std::string> folder = arguments.text("--out");
  for (const char* option : {"--groups", "--tags", "--false-alarm-rate"}) {
    if (arguments.flag(option) && !folder) throw UsageError("{} can only be used with --out", option);
  }
  const bool keeps_groups = folder && check_folder(arguments, *folder);
  FitRequest request{.options = {.false_alarm_rate = false_alarm_rate_of(arguments)},
                     .sampling = sampling_of(arguments),
                     .settings = settings_of(arguments)};
  if (const auto path = arguments.text("--tags"))
    request.tag_sheet = read_tag_sheet(*path, arguments.text("--encoding"));
  Proposal proposal = arguments.flag("--groups") ? load_proposal(arguments.required("--groups")) : Proposal();
  HistoryReader history = open_history(arguments);
  request.times = times_of(arguments, history);
  request.tags = sensor_tags_without(history, arguments.list("--ignore"));

  if (!arguments.flag("--groups")) {
    ProgressBar bar("Grouping");
    proposal = propose_assets(history, request, most_tags, std::ref(bar));
  }
  say(proposal.read_notes);
  print(arguments.flag("--json") ? to_text(to_json(proposal), 2) : describe_proposal(proposal));
  if (folder) write_site(history, request, proposal, *folder, keeps_groups);
}

}  // namespace

Command group_command() {
  return {"group", "Group a plant's tags into assets, and optionally fit a model for each",
          "eigenwatch group january.csv --out site",
          with_history_options(with_learning_options({
              {"--out", "DIR", "Fit every group, and write the models and a config file to this folder"},
              {"--json", "", "Print the groups as JSON"},
              {"--max-size", kWholeValue,
               fmt::format("The largest number of tags in a group (default: {})", GroupOptions().most_tags)},
              {"--groups", "FILE",
               "Fit the groups in this file, in the format that --json prints, instead of finding them"},
              {"--tags", "FILE", "A CSV tag sheet with descriptions, units, instrument ranges and aliases"},
          })),
          run_group};
}

}  // namespace eigenwatch::cli
