#pragma once

#include "config/config.h"
#include "replay/replay.h"

namespace eigenwatch {

struct SiteReplay {
  std::vector<ReplayRequest> requests;
  std::vector<std::string> notes;  // of the assets that are left out
};

// A request like `common` for each asset of the config that has a model and is in the log, or for that one
// `only`. Tags find their sensors as they would in live messages. Throws an Error if that leaves no asset.
SiteReplay plan_replay(const HistoryReader& history, const Config& config, const ReplayRequest& common,
                       const std::optional<std::string>& only);

}  // namespace eigenwatch
