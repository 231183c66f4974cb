#pragma once

#include <optional>
#include <vector>

#include "core/alert/process_alerts.h"
#include "core/alert/timing_alerts.h"
#include "core/detect/mode_tracker.h"
#include "core/detect/relations_chart.h"
#include "core/monitor/monitor.h"

namespace eigenwatch {

// Everything a monitor remembers, part by part. A part that is absent starts afresh.
struct MonitorState {
  TimingAlerts::State timing;
  RunningGate gate;
  ModeTracker::State mode;
  DataChecks::State data;
  History history;
  SampleScorer::State scores;
  std::optional<NoiseChart::State> noise;
  JumpChart::State jumps;
  RelationsChart::State relations;
  std::vector<std::optional<ChartBank::State>> charts;  // for each mode
  ProcessAlerts::State asset;
  AlertSet::State alerts;
  std::vector<Rebaselining> rebaselining;
};

}  // namespace eigenwatch
