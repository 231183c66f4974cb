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
  const Option one_sensor{"SENSOR", "SENSOR", "Only this sensor"};
  return {
      .name = "asset",
      .summary = "Take a running daemon's assets out for maintenance, and change their models",
      .example = "eigenwatch asset maintain pump-1 TI-101 --for 8h",
      .subcommands = {
          status_command(),
          asset_action(ActionType::kMaintain, "Stop judging an asset, or one sensor, while it is worked on",
                       " TI-101 --for 8h",
                       {one_sensor, {"--for", kDurationValue, "How long (default: until it is released)"}}),
          asset_action(ActionType::kRelease, "End that maintenance", " TI-101", {one_sensor}),
          asset_action(ActionType::kAccept, "Teach the candidate that what the asset does now is normal", "",
                       {{"--samples", kWholeValue, "How many samples to learn from (default: 500)"}}),
          asset_action(ActionType::kPromote, "Put the candidate in service", "", {}),
          asset_action(ActionType::kRollback, "Put the model before the present one back in service", "", {}),
          asset_action(
              ActionType::kRebaseline, "Accept a recalibrated or replaced sensor's new offset", " TI-101",
              {sensor, {"--samples", kWholeValue, "How many samples to measure it on (default: 100)"}}),
          asset_action(ActionType::kRetire, "Stop reading and expecting a sensor", " TI-101", {sensor}),
          asset_action(ActionType::kReload, "Put the config's model file in service, after a refit", "", {}),
      }};
}

}  // namespace eigenwatch::cli
