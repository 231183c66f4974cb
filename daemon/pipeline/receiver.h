#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "daemon/pipeline/input_batch.h"
#include "daemon/pipeline/message_reader.h"
#include "ingest/decode/input_decoder.h"
#include "io/wakeup.h"

namespace eigenwatch {

// A standalone daemon's source of readings: polls the config's inputs, and passes on their readings in
// batches.
class Receiver {
 public:
  using Sink = std::function<void(InputBatch)>;

  // Opens the inputs, or throws an Error. If it `is_persistent`, brokers keep messages while it is away.
  Receiver(const Config& config, Metrics& metrics, const Clock& clock, bool is_persistent, Sink sink);

  // Inputs that have not changed stay open, and the others are drained first. Throws an Error if one cannot
  // be opened. Either way, the inputs are numbered anew.
  void set_inputs(const std::vector<InputSettings>& inputs);

  // Passes on what has arrived, or else waits a moment for a message or for `interrupt`.
  void poll(const Wakeup& interrupt);

  // Passes on what has already been accepted from senders, for two seconds at the most.
  void drain();

  [[nodiscard]] std::vector<std::string> addresses() const;
  MessageReader& reader() { return reader_; }

 private:
  struct OpenInput {
    InputSettings settings;
    std::unique_ptr<Input> input;
    std::unique_ptr<InputDecoder> decoder;
    prometheus::Counter& messages;
    prometheus::Counter& disconnections;

    bool adopts(const InputSettings& wanted);
  };

  [[nodiscard]] std::unique_ptr<OpenInput> open(const InputSettings& settings) const;
  void drain(const std::vector<OpenInput*>& leaving);
  void pass_on();
  void report_refusals(SteadyTime now);

  // These return whether there may be more.
  bool receive_all();
  bool receive(std::size_t index);

  bool is_persistent_;
  Sink sink_;
  MessageReader::Context context_;
  MessageReader reader_;
  std::vector<std::unique_ptr<OpenInput>> inputs_;
  InputBatch batch_;  // being gathered
  SteadyTime next_tick_;
  SteadyTime next_refusal_check_;
  InputRefusals refusals_;
};

}  // namespace eigenwatch
