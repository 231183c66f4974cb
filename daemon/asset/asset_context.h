#pragma once

#include <functional>
#include <string>
#include <vector>

#include "daemon/asset/training_executor.h"
#include "daemon/base/storage_writer.h"
#include "daemon/events/event_writer.h"

namespace eigenwatch {

// The parts of which a daemon has one each. All are thread-safe.
struct SharedServices {
  const Clock& clock;
  Metrics& metrics;
  EventWriter& event_writer;
  StorageWriter& storage;
  TrainingExecutor& training;
};

// What happened between an asset's checkpoint and its start.
enum class StartReason {
  kAfterStop,
  kAfterCrash,  // senders may start again from before the crash
  kHandover,    // in a cluster, where the asset goes on with the very next reading
};

// What the assets of one pipeline use.
struct AssetContext : SharedServices {
  AuditRecorder& recorder;  // the event writer, or in a cluster the feed's outbox
  StartReason start_reason;

  // Has messages searched for these sensors from now on, and for any other too if `accepts_any`.
  std::function<void(const std::string& asset, std::vector<std::string> sensors, bool accepts_any)> expect;
};

}  // namespace eigenwatch
