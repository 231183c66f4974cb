#pragma once

#include "io/wakeup.h"

// The signals that a long-running command obeys.
namespace eigenwatch {

// From now on SIGTERM and SIGINT ask for a stop and SIGHUP for a reload, and each notifies the returned
// Wakeup.
const Wakeup& catch_signals();

bool is_stop_requested();

// True once for each request.
bool take_reload_request();

}  // namespace eigenwatch
