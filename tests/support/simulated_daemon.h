#pragma once

#include "daemon/cluster/outbox.h"
#include "daemon/pipeline/asset_pipeline.h"
#include "daemon/pipeline/message_reader.h"
#include "ingest/decode/json_decoder.h"
#include "tests/support/plant_data.h"

namespace eigenwatch::test {

// Moves only when it is told to. It starts at the simulated plant's first row.
class SimulatedClock : public Clock {
 public:
  [[nodiscard]] Time wall() const override { return time_of(0) + elapsed_.load(); }
  [[nodiscard]] SteadyTime steady() const override { return SteadyTime(24h) + elapsed_.load(); }
  void advance(Duration duration) { elapsed_ = elapsed_.load() + duration; }

 private:
  std::atomic<Duration> elapsed_{};
};

// A daemon's pipeline without its sockets or its scoring thread, in simulated time. Its state folder is in
// the working directory, and its records stay in memory.
class SimulatedDaemon {
 public:
  explicit SimulatedDaemon(const Json& config);

  // Builds the pipeline anew from the records so far, as after a crash. `edit` may change how each asset
  // starts.
  void start(const std::function<void(AssetPipeline::AssetStart&)>& edit = {});

  void send(const std::vector<std::string>& messages);

  // Lets time pass, with a tick each second.
  void wait(Duration duration, AssetPipeline::InputState inputs = AssetPipeline::InputState::kDrained);

  std::string act(Action action);

  // The records of this type so far.
  std::vector<Json> records(const std::string& type);
  std::vector<PublishedEvent> events();

  [[nodiscard]] LiveAsset& asset(const std::string& name = "pump-1") const {
    return pipeline_->asset_named(name);
  }
  [[nodiscard]] const AlertIndex& alerts() const { return outbox_.alert_index(); }
  [[nodiscard]] const Clock& clock() const { return clock_; }
  [[nodiscard]] const Config& config() const { return config_; }

 private:
  SimulatedClock clock_;
  Config config_;
  Metrics metrics_;
  StorageWriter storage_;
  EventWriter event_writer_;
  TrainingExecutor training_;
  Outbox outbox_;
  JsonDecoder decoder_;
  MessageReader::Context reading_;
  std::optional<MessageReader> reader_;
  std::optional<AssetPipeline> pipeline_;
  std::vector<Json> records_;
};

}  // namespace eigenwatch::test
