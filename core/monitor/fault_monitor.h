#pragma once

#include <memory>
#include <vector>

#include "core/monitor/state.h"

namespace eigenwatch {

// Looks for sensor and process faults in the samples that have passed the data checks. It feeds the sample
// score and the charts, diagnoses what they find, and passes the result to the alert rules.
class FaultMonitor {
 public:
  // These must all outlive it.
  FaultMonitor(const PreparedModel& prepared, DataChecks& data, History& history, AlertSet& alerts);
  FaultMonitor(const FaultMonitor&) = delete;

  // Scores the sample that the data checks last took. `follows` means that no gap came before it.
  float score(bool follows);
  [[nodiscard]] float last_score() const { return score_; }

  // Call once the scored sample is in the history.
  void judge(Time time);

  // Call after any change to the alerts, to apply the sensors that they exclude.
  void follow_exclusions();

  // Restarts the sample score in this mode. The charts handle gaps themselves.
  void restart(std::size_t mode);
  void restart_charts() { charts().restart(); }
  void drop_charts();

  // Discards the sensor's readings so far as evidence, against it or its neighbours.
  void distrust(std::size_t sensor);

  // Continues from another model's monitor. An updated model keeps its units, so the charts keep their
  // windows. Otherwise frequent updates would blind the slow charts.
  void take_over(const FaultMonitor& old, const SensorSet& rebaselined);

  [[nodiscard]] Observations observations();
  [[nodiscard]] const SampleScorer& scorer() const { return scorer_; }
  PcaStatistics pca_statistics() { return scorer_.pca_statistics(data_.clean()); }

  // These touch only this class's parts of the state. Restore the alerts first.
  void save(MonitorState& state) const;
  void restore(MonitorState& state);

 private:
  [[nodiscard]] const PreparedMode& mode() const { return scorer_.prepared(); }
  ChartBank& charts();
  void judge_chart(OffsetChart& chart);
  void judge_jump(const JumpChart::Jump& jump);
  void act_on(const Diagnosis& diagnosis, const OffsetChart* chart);
  void report(const SensorFault& fault, Severity severity);
  void forget_recovered();

  const PreparedModel& prepared_;
  DataChecks& data_;
  History& history_;
  AlertSet& alerts_;

  SampleScorer scorer_;
  NoiseChart noise_;
  JumpChart jumps_;
  RelationsChart relations_;
  std::vector<std::unique_ptr<ChartBank>> banks_;  // for each mode, once the asset has been in it
  ProcessAlerts asset_;

  float score_ = 0;
  std::uint64_t revision_ = 0;  // the alerts' revision when the next two were updated
  SensorSet unscored_;          // as the scorer last had them
  SensorSet unreliable_;        // the sensors whose readings in the charts are unreliable
};

}  // namespace eigenwatch
