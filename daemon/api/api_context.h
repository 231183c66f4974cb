#pragma once

#include "daemon/events/event_writer.h"
#include "daemon/pipeline/runtime.h"

namespace eigenwatch {

// The parts of a daemon that answer requests.
struct ApiContext {
  Metrics& metrics;
  Runtime& runtime;
  EventWriter& event_writer;
  StorageWriter& storage_writer;
};

}  // namespace eigenwatch
