#pragma once

#include "cli/command.h"
#include "replay/replay.h"

// `replay --config`.
namespace eigenwatch::cli {

// What the options say of every asset.
ReplayRequest common_request(const Arguments& arguments);

struct Site {
  HistoryReader history;
  std::vector<ReplayRequest> requests;
};

Site open_site(const Arguments& arguments);

void run_site_replay(const Arguments& arguments);

}  // namespace eigenwatch::cli
