#pragma once

#include "config/config.h"
#include "replay/replay.h"

// Plans the replay of all of a config's assets.
namespace eigenwatch {

struct ConfigReplay {
  std::vector<ReplayRequest> requests;
  std::vector<std::string> notes;  // about the assets that are left out
};

// Makes a request like `common` for each of the config's assets that has a model and tags in the history, or
// for the `only` one. Tags are matched to sensors as in live messages. Throws an Error if no asset is left.
ConfigReplay plan_replay(const HistoryReader& history, const Config& config, const ReplayRequest& common,
                         const std::optional<std::string>& only);

}  // namespace eigenwatch
