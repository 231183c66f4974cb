#pragma once

#include <functional>
#include <optional>

#include "core/align/aligner.h"
#include "core/monitor/monitor.h"
#include "core/monitor/trend.h"
#include "daemon/asset/asset_metrics.h"
#include "daemon/asset/maintenance.h"
#include "daemon/asset/recovery.h"

namespace eigenwatch {

// Takes one asset's readings through alignment and its Monitor, and records the events and the trend.
class LiveMonitor {
 public:
  // What the asset lends it. All of it must outlive the LiveMonitor.
  struct Parts {
    const AssetSettings& settings;
    const AssetContext& context;
    AssetMetrics& metrics;
    Recovery& recovery;
    std::function<void(const Sample&)> on_scored;
  };

  LiveMonitor(Parts parts, const std::shared_ptr<const PreparedModel>& model);
  LiveMonitor(const LiveMonitor&) = delete;
  LiveMonitor& operator=(const LiveMonitor&) = delete;

  // The readings are in the order of the model's sensors.
  void push(const Readings& readings, SteadyTime now);

  // Scores a sample whose last tags are overdue. Call only while the inputs are drained.
  void flush_if_overdue(SteadyTime now);

  // `is_input_silent` says that the whole input has an alert for this silence.
  void note_silence(Duration quiet, bool is_input_silent);

  // Scores what still waits, and saves the trends of the newest alerts.
  void finish();

  void adopt(const std::shared_ptr<const PreparedModel>& model);
  void apply_settings();
  void apply(const Maintenance& maintenance);
  void begin_rebaseline(std::size_t sensor);
  void restore_alerts() { parts_.recovery.restore_alerts(monitor_); }

  // Whether a sample or an event has come since the last save().
  [[nodiscard]] bool has_changed() const { return has_changed_; }
  Checkpoint::Watching save();

  // `sequence` is the checkpoint's. Throws an Error if it does not fit the model.
  void restore(Checkpoint::Watching saved, std::uint64_t sequence);

  [[nodiscard]] const Monitor& monitor() const { return monitor_; }
  [[nodiscard]] const Model& model() const { return monitor_.model(); }
  [[nodiscard]] const Trend& trend() const { return trend_; }
  [[nodiscard]] Activity activity() const { return activity_; }
  [[nodiscard]] std::optional<Time> last_sample() const { return aligner_->state().emitted; }

 private:
  void make_aligner(std::optional<Aligner::State> state);
  void score(const Sample& sample);
  void count_late(std::uint64_t count);
  void record_events();
  void save_trend(const AlertTrendScheduler::Subject& subject) const;
  void save_due_trends(bool is_end);
  void publish_values(Time time);

  Parts parts_;
  Monitor monitor_;
  std::optional<Aligner> aligner_;
  Trend trend_;
  AlertTrendScheduler alert_trends_;
  Activity activity_ = Activity::kRunning;
  bool is_paused_ = false;
  bool has_changed_ = false;

  std::uint64_t late_counted_ = 0;  // of the aligner's late readings
  LogOnce late_log_;
  SteadyTime last_arrival_;
  SteadyTime last_scored_;
  Duration pace_ = Duration::max();  // between the last two samples, by the daemon's clock
};

}  // namespace eigenwatch
