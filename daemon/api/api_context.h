#pragma once

#include "daemon/base/state_folder.h"
#include "daemon/pipeline/runtime.h"

namespace eigenwatch {

// The parts of a daemon that answer requests.
struct ApiContext : SharedServices {
  Runtime& runtime;
  const StateFolder& state;
};

}  // namespace eigenwatch
