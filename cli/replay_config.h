#pragma once

#include "cli/command.h"
#include "replay/replay.h"

// `replay --config`: replays all of a config's assets in one pass.
namespace eigenwatch::cli {

// The part of a request that the options set for every asset alike.
ReplayRequest common_request(const Arguments& arguments);

struct Site {
  HistoryReader history;
  std::vector<ReplayRequest> requests;
};

Site open_site(const Arguments& arguments);

void run_site_replay(const Arguments& arguments);

}  // namespace eigenwatch::cli
