#pragma once

#include "daemon/base/metrics.h"
#include "ingest/decode/json_decoder.h"
#include "ingest/route/router.h"
#include "transport/base/endpoint.h"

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
  JsonDecoder decoder_;
  std::array<bool, kNames<Rejection>.size()> explained_{};
};

}  // namespace eigenwatch
