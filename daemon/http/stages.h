#pragma once

#include "daemon/output/herald.h"
#include "daemon/watch.h"

namespace eigenwatch {

// The parts of a daemon that answer requests.
struct Stages {
  Metrics& metrics;
  Watch& watch;
  Herald& herald;
  Keeper& keeper;
};

}  // namespace eigenwatch
