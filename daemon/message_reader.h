#pragma once

#include "daemon/metrics.h"
#include "daemon/transport/endpoint.h"
#include "ingest/message/router.h"

namespace eigenwatch {

// Turns deliveries into readings, and tells of what it has to skip.
class MessageReader {
 public:
  explicit MessageReader(Metrics& metrics) : metrics_(metrics) {}

  // `asset` is that of messages that name none.
  void take(const ReceivedMessage& delivery, std::optional<std::size_t> asset, Router& router,
            RoutedReadings& routed);

  void count(const RoutedReadings& routed);

 private:
  Metrics& metrics_;
  MessageDecoder decoder_;
  std::array<bool, kNames<Rejection>.size()> explained_{};
};

}  // namespace eigenwatch
