#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "config/config.h"
#include "daemon/pipeline/message_reader.h"
#include "ingest/route/router.h"
#include "io/clock.h"
#include "io/wakeup.h"

namespace eigenwatch {

// What one input brought, or a tick: the news that at `time` every input was drained.
struct InputBatch {
  RoutedReadings routed;
  std::size_t input = 0;
  SteadyTime time;  // when the first of them was taken
  bool tick = false;
};

// The first stage: receives, decodes and routes messages.
class Receiver {
 public:
  using Sink = std::function<void(InputBatch)>;

  // A `lasting` receiver asks brokers to keep messages while it is away.
  Receiver(const Config& config, Metrics& metrics, bool persistent, Sink sink);

  // Those that have not changed stay open, and the others are drained first. Throws an Error if one cannot
  // be opened. Either way, inputs are numbered anew.
  void set_inputs(const std::vector<InputSettings>& inputs);

  // Assets are numbered anew.
  void set_assets(const std::vector<AssetSettings>& assets);

  // Messages are searched for these sensors from now on, and for any other if `open`. Thread-safe.
  void expect(const std::string& asset, std::vector<std::string> sensors, bool open);

  // Passes on what has arrived, or else waits a moment for something to, or for `interrupt`.
  void poll(const Wakeup& interrupt);

  // Passes on what has already been accepted from senders, for a second or two at the most.
  void drain();

  [[nodiscard]] std::vector<std::string> addresses() const;
  Router& router() { return router_; }

 private:
  struct OpenInput {
    InputSettings settings;
    std::unique_ptr<Input> port;
    prometheus::Counter& messages;
    prometheus::Counter& disconnections;

    bool takes(const InputSettings& wanted);
  };
  struct Expectation {
    std::string asset;
    std::vector<std::string> sensors;
    bool open;
  };

  [[nodiscard]] std::unique_ptr<OpenInput> open(const InputSettings& settings) const;
  void drain(const std::vector<OpenInput*>& leaving);
  void pass_on();

  // Returns whether there may be more.
  bool receive_all();
  bool receive(std::size_t input);

  Metrics& metrics_;
  bool persistent_;
  Sink sink_;
  MessageReader reader_;
  Router router_;
  std::vector<std::unique_ptr<OpenInput>> inputs_;
  InputBatch input_batch_;  // being gathered
  std::mutex mutex_;
  std::vector<Expectation> expectations_;
  SteadyTime next_tick_;
};

}  // namespace eigenwatch
