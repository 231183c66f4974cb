#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/monitor/monitor.h"
#include "daemon/asset/adaptation.h"
#include "daemon/asset/initial_trainer.h"
#include "daemon/base/storage_writer.h"
#include "daemon/events/action.h"
#include "daemon/events/audit_recorder.h"
#include "ingest/decode/encoder.h"
#include "ingest/route/column_mapper.h"

namespace eigenwatch {

// What came between an asset's checkpoint and its start.
enum class StartReason {
  kStop,
  kCrash,     // senders may start again from before it
  kHandover,  // in a fleet, where it goes on with the very next reading
};

// What every asset uses.
struct AssetContext {
  Metrics& metrics;
  AuditRecorder& recorder;
  StorageWriter& storage_writer;
  TrainingExecutor& training_executor;
  StartReason before;

  // Asks for messages to be searched for these sensors from now on, and for any other if `open`.
  std::function<void(const std::string& asset, std::vector<std::string> sensors, bool open)> expect;
};

// A copy of what the console shows of an asset, to be worked on away from the scoring thread.
struct AssetView {
  Json status;
  std::shared_ptr<const PreparedModel> model;  // null while there is none
  std::shared_ptr<const PreparedModel> candidate;
  std::vector<SensorState> sensors;
  SampleSeries series;
  std::size_t stride = 1;
};

// One asset in the daemon: its readings are aligned and then scored. Without a model they are learnt from,
// or if the model is damaged, given the raw checks. Only the scoring thread touches it.
//
// live_asset.cpp has the way of a reading, tenure.cpp the changes of model, resume state.cpp what outlives a
// restart, upkeep.cpp maintenance, and requests.cpp what operators ask.
class LiveAsset {
 public:
  // Takes up from its checkpoint, and from the later events in its `account`.
  LiveAsset(AssetSettings settings, ModelManager model_manager, const AssetContext& context,
            std::optional<Checkpoint> checkpoint, const AlertIndex::AssetAlerts& asset_alerts);
  LiveAsset(const LiveAsset&) = delete;
  LiveAsset& operator=(const LiveAsset&) = delete;

  // Takes up changed settings, and the model file if that has changed.
  void reconfigure(AssetSettings settings, ModelCache& files);

  void add_slot(std::string name);
  void take(Readings readings, SteadyTime now);
  void encode(const Readings& readings, std::string& out);

  // Does what is due: takes finished fits, and gives up on a sample that has waited long for its last tags.
  void tick(SteadyTime now, bool input_drained);

  // `excused` says that the silence is reported for the whole input.
  void note_silence(Duration quiet, bool excused);

  // Scores what is still held back, at the end. It waits for a first model until `deadline`.
  void finish(SteadyTime deadline);

  // Whether it has changed since a checkpoint that was taken before `time`.
  [[nodiscard]] bool needs_checkpoint(SteadyTime time) const {
    return changed_ && last_checkpoint_ <= time && !model_manager_.is_damaged();
  }
  Checkpoint checkpoint(SteadyTime now);

  // Returns what was done, as a sentence. Throws an Error that says why it cannot be.
  // A sensor that the action calls by an alias may be given its name.
  std::string act(Action& action);
  [[nodiscard]] Json status() const;
  [[nodiscard]] AssetView view(bool is_overview) const;

  [[nodiscard]] const AssetSettings& settings() const { return settings_; }
  [[nodiscard]] const ModelManager& model_manager() const { return model_manager_; }
  [[nodiscard]] const Model* model() const { return monitor_ ? &monitor_->model() : nullptr; }
  [[nodiscard]] bool is_paused() const { return is_paused_; }
  [[nodiscard]] bool has_scored() const { return monitor_ && monitor_->last_time(); }
  [[nodiscard]] bool is_known_silent() const;
  [[nodiscard]] std::optional<Duration> silence_limit() const {
    return monitor_ ? monitor_->silence_limit() : settings_.silence;
  }

 private:
  struct AssetMetrics {
    prometheus::Counter& samples;
    prometheus::Counter& anomalous;
    prometheus::Gauge& score;
    prometheus::Gauge& last_sample;
    std::atomic<float>& peak;
  };

  void arrange_slots();
  void score(const Sample& sample);
  void count_late(std::uint64_t count);
  void record_events();
  void save_alert_trend(const AlertTrendScheduler::Subject& subject) const;
  void publish_values(Time time);
  void learn(const Readings& readings);
  void await_raw_checks(const Readings& readings);

  void follow_model_manager(std::string_view reason, const std::string& by);
  void serve(std::string_view reason, const std::string& by);
  void watch_with(const std::shared_ptr<const PreparedModel>& prepared);
  void align(std::optional<Aligner::State> carried);
  std::string reload(ModelCache& files, const std::string& by, bool afresh);
  void complain_of_learning(const std::exception& error);
  void take_first_model();
  void take_candidate();
  void show_drift() const;
  void finish_rebaselining();
  void set_level(GaugeId which, double value) const { context_.metrics(which, {settings_.name}).Set(value); }

  void apply_maintenance();
  std::string begin_maintenance(Action& action);
  std::string end_maintenance(Action& action);
  void end_expired_maintenance();
  [[nodiscard]] std::string_view condition() const;

  void restore(Checkpoint checkpoint);
  void restore_learning(Checkpoint::Learning saved);
  void take_up_alerts();
  [[nodiscard]] bool was_judged_before_crash(Time time);

  AssetSettings settings_;
  const AssetContext& context_;
  AssetMetrics asset_metrics_;
  ModelManager model_manager_;
  Adaptation adaptation_;

  std::vector<std::string> slots_;
  std::size_t slots_told_ = 0;  // by the router, which repeats those of a checkpoint
  ColumnMapper column_mapper_;
  std::optional<MessageEncoder> encoder_;
  std::optional<Aligner> aligner_;
  std::optional<Monitor> monitor_;
  std::uint64_t late_ = 0;  // of the aligner's, those already counted
  bool has_mentioned_late_ = false;
  bool slots_changed_ = true;
  SteadyTime last_arrival_;
  SteadyTime last_sample_;
  Duration pace_ = Duration::max();  // between the last two samples, by this machine's clock
  std::vector<Checkpoint::Rebaseline> rebaselines_;
  std::map<std::string, std::optional<Time>> maintenance_;  // until when, by sensor, or "" for all of it
  std::vector<double>
      absorbed_;  // of each sensor's offset, by the automatic promotions since the approved model
  std::optional<Trend> trend_;
  AlertTrendScheduler alert_trends_;
  Activity activity_ = Activity::kRunning;
  bool is_paused_ = false;

  std::optional<InitialTrainer> initial_trainer_;
  std::string problem_;  // why the last try at learning failed
  SchemaProbe probe_;    // for the raw checks
  std::optional<std::string> damage_alert_;

  AlertIndex::AssetAlerts past_;      // with the alerts that no monitor has taken up yet
  std::optional<Time> judged_until_;  // before a crash
  SteadyTime resending_ends_ = SteadyTime::max();
  bool changed_ = false;
  SteadyTime last_checkpoint_ = steady_now();
};

using LiveAssets = std::vector<std::unique_ptr<LiveAsset>>;

// Throws an Error if there is none.
LiveAsset& asset_named(const LiveAssets& assets, const std::string& name);

}  // namespace eigenwatch
