#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/monitor/fault_monitor.h"

namespace eigenwatch {

// Monitors one asset under one model. It decides whether each sample can be checked, given its timing, its
// readings, and whether the asset is running and in which mode. It also turns alert changes into events.
class AssetMonitor {
 public:
  AssetMonitor(std::string asset, std::shared_ptr<const PreparedModel> prepared);
  AssetMonitor(const AssetMonitor&) = delete;

  // These append to `events`.
  Assessment step(const Sample& sample, Duration silence_limit, std::vector<Event>& events);
  void check_silence(Duration quiet, Duration limit, std::vector<Event>& events);
  void begin_rebaseline(std::size_t sensor, std::vector<Event>& events);
  void maintain(SensorSet sensors, std::vector<Event>& events);
  void suspend(const std::string& reason, std::vector<Event>& events);

  // Continues from another model's monitor. Alerts that this model cannot track are cleared in the old one.
  void take_over(AssetMonitor& old, std::vector<Event>& events);

  void skip_to(SampleNumber next, Time last_time);
  bool restore_alert(Alert alert);
  void suppress_silence(bool is_suppressed) { timing_.suppress_silence(is_suppressed); }

  PcaStatistics pca_statistics() { return faults_.pca_statistics(); }

  [[nodiscard]] Observations observations() { return faults_.observations(); }
  [[nodiscard]] const AlertSet& alerts() const { return alerts_; }
  [[nodiscard]] const DataChecks& data() const { return data_; }
  [[nodiscard]] const SensorSet& maintained() const { return maintained_; }
  [[nodiscard]] const std::vector<Rebaselining>& rebaselining() const { return rebaselining_; }
  [[nodiscard]] std::optional<Time> last_time() const { return timing_.state().last_time; }
  [[nodiscard]] SampleNumber next_sample() const { return history_.end; }
  [[nodiscard]] bool is_stopped() const { return gate_.stopped || gate_.restarted; }
  [[nodiscard]] bool has_readings() const;

  [[nodiscard]] MonitorState state() const;
  void restore(MonitorState saved);

 private:
  [[nodiscard]] const Model& model() const { return *prepared_->model; }
  [[nodiscard]] const PreparedMode& mode() const { return *prepared_->modes[modes_.current()]; }

  void restart() { faults_.restart(modes_.current()); }
  bool follow_mode_column(Time time);
  bool is_changing_mode();
  Activity watch(Time time, bool follows);
  void measure_baselines();
  [[nodiscard]] Assessment assess(Activity activity) const;
  void withdraw(std::string_view why);
  void publish(Time time, Duration interval, std::vector<Event>& events);

  std::shared_ptr<const PreparedModel> prepared_;
  TimingAlerts timing_;
  RunningGate gate_;
  ModeTracker modes_;
  DataChecks data_;
  History history_;
  AlertSet alerts_;
  FaultMonitor faults_;
  std::vector<Rebaselining> rebaselining_;
  SensorSet maintained_;
  float score_ = 0;  // of the last sample, as it was assessed
};

}  // namespace eigenwatch
