#pragma once

#include <mutex>

#include "config/config.h"
#include "daemon/base/metrics.h"
#include "ingest/route/router.h"
#include "io/log_once.h"
#include "transport/base/endpoint.h"

namespace eigenwatch {

// The pipeline's first half: decodes messages, routes their readings to assets, and counts what it skips.
// Only expect() is thread-safe.
class MessageReader {
 public:
  // What the readers of one thread share.
  struct Context {
    Metrics& metrics;
    const Clock& clock;
    LogOnce skip_log;
  };

  MessageReader(const std::vector<AssetSettings>& assets, Context& context)
      : context_(context), router_(tag_rules_of(assets)) {}

  // The assets are numbered anew.
  void set_assets(const std::vector<AssetSettings>& assets) { router_.configure(tag_rules_of(assets)); }

  // See AssetContext. It takes effect with the next apply_expectations().
  void expect(const std::string& asset, std::vector<std::string> sensors, bool accepts_any);
  void apply_expectations(RoutedReadings& routed);

  // `asset` is that of a message that names none. Returns what the sender is to be sent, if anything.
  std::optional<Reply> read(const ReceivedMessage& received, MessageDecoder& decoder,
                            std::optional<std::size_t> asset, RoutedReadings& routed);

  // Call once for each batch.
  void count_skipped(const RoutedReadings& routed);

  Router& router() { return router_; }

 private:
  struct Expectation {
    std::string asset;
    std::vector<std::string> sensors;
    bool accepts_any;
  };

  Context& context_;
  Router router_;
  std::mutex mutex_;
  std::vector<Expectation> expectations_;
};

}  // namespace eigenwatch
