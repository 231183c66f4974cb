#include "cli/daemon_client.h"

namespace eigenwatch::cli {
namespace {

Command asset_action(ActionType type, std::string summary, std::string_view example_tail,
                     std::vector<Option> own) {
  own.insert(own.begin(), {"ASSET", "ASSET", "The asset's name", Option::kRequired});
  return action_command(type, std::move(summary),
                        fmt::format("eigenwatch asset {} pump-1{}", name_of(type), example_tail),
                        std::move(own));
}

}  // namespace

Command asset_command() {
  const Option sensor{"SENSOR", "SENSOR", "The sensor's name", Option::kRequired};
  const Option one_sensor{"SENSOR", "SENSOR", "The sensor to act on (default: the whole asset)"};
  return {
      .name = "asset",
      .summary = "Manage a running daemon's assets: maintenance, sensors and models",
      .example = "eigenwatch asset maintain pump-1 TI-101 --for 8h",
      .subcommands = {
          status_command(),
          asset_action(ActionType::kMaintain,
                       "Stop checking an asset, or one of its sensors, during maintenance",
                       " TI-101 --for 8h",
                       {one_sensor,
                        {"--for", kDurationValue,
                         "How long the maintenance lasts, like 8h (default: until `asset release`)"}}),
          asset_action(ActionType::kRelease, "End the maintenance of an asset or of one sensor", " TI-101",
                       {one_sensor}),
          asset_action(ActionType::kAccept,
                       "Train the candidate model to treat the asset's present behaviour as normal", "",
                       {{"--samples", kWholeValue, "The number of samples to learn from (default: 500)"}}),
          asset_action(ActionType::kPromote, "Put the asset's candidate model into service", "", {}),
          asset_action(ActionType::kRollback, "Put the asset's previous model back into service", "", {}),
          asset_action(ActionType::kRebaseline,
                       "Accept the new offset of a sensor that was recalibrated or replaced", " TI-101",
                       {sensor,
                        {"--samples", kWholeValue,
                         "The number of samples over which to measure the offset (default: 100)"}}),
          asset_action(ActionType::kRetire,
                       "Remove a sensor from the model for good, so that its readings are no longer expected",
                       " TI-101", {sensor}),
          asset_action(ActionType::kReload,
                       "Put the model file named in the config into service, if the file has changed", "",
                       {}),
      }};
}

}  // namespace eigenwatch::cli
