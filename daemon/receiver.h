#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "config/config.h"
#include "daemon/clock.h"
#include "daemon/metrics.h"
#include "daemon/transport/ports.h"
#include "daemon/wakeup.h"
#include "ingest/message/router.h"

namespace eigenwatch {

// What one input brought, or a tick: the news that at `time` every input was drained.
struct Arrivals {
  Routed routed;
  std::size_t input = 0;
  SteadyTime time;
  bool tick = false;
};

// The first stage: receives, decodes and routes messages.
class Receiver {
 public:
  using Sink = std::function<void(Arrivals)>;

  // A `lasting` receiver asks brokers to keep messages while it is away.
  Receiver(const Config& config, Metrics& metrics, bool lasting);

  // Messages are searched for these sensors from now on, or for any if `open`. Thread-safe.
  void expect(std::size_t asset, std::vector<std::string> sensors, bool open);

  // Passes on what has arrived, or else waits a moment for something to, or for `interrupt`.
  void poll(const Sink& sink, const Wakeup& interrupt);

  // Passes on what has already been accepted from senders, for a second or two at the most.
  void drain(const Sink& sink);

  [[nodiscard]] std::vector<std::string> addresses() const;
  Router& router() { return router_; }

 private:
  struct Inlet {
    std::unique_ptr<InputPort> port;
    std::optional<std::size_t> asset;
    prometheus::Counter& messages;
  };
  struct Expectation {
    std::size_t asset;
    std::vector<std::string> sensors;
    bool open;
  };

  // Returns whether there may be more.
  bool receive_all(const Sink& sink);
  bool receive(std::size_t input, const Sink& sink);

  Metrics& metrics_;
  MessageDecoder decoder_;
  Router router_;
  std::vector<Inlet> inlets_;
  std::mutex mutex_;
  std::vector<Expectation> expectations_;
  SteadyTime next_tick_;
  std::uint64_t received_ = 0;
  std::array<bool, kNames<Rejection>.size()> explained_{};
};

}  // namespace eigenwatch
