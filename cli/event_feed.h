#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "io/json.h"
#include "io/wakeup.h"
#include "transport/base/endpoint.h"
#include "transport/zmq/zmq_settings.h"

namespace eigenwatch::cli {

// A subscription to a daemon's alerts.
class EventFeed {
 public:
  explicit EventFeed(const ZmqSettings& settings);

  // The messages that have come, after waiting up to `timeout` for the first, or for `interrupt`.
  std::vector<std::string> next(std::chrono::milliseconds timeout, const Wakeup& interrupt);

 private:
  std::unique_ptr<Input> port_;
};

// A published alert event as a person reads it.
std::string event_line(const Json& event);

}  // namespace eigenwatch::cli
