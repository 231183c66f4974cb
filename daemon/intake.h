#pragma once

#include "daemon/metrics.h"
#include "daemon/transport/ports.h"
#include "ingest/message/router.h"

namespace eigenwatch {

// Turns deliveries into readings, and tells of what it has to skip.
class Intake {
 public:
  explicit Intake(Metrics& metrics) : metrics_(metrics) {}

  // `asset` is that of messages that name none.
  void take(const Delivery& delivery, std::optional<std::size_t> asset, Router& router, Routed& routed);

  void count(const Routed& routed);

 private:
  Metrics& metrics_;
  MessageDecoder decoder_;
  std::array<bool, kNames<Rejection>.size()> explained_{};
};

}  // namespace eigenwatch
