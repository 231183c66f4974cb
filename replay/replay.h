#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/simulate/injection.h"
#include "io/file.h"
#include "replay/backtest.h"
#include "replay/sampling.h"

// Replays history files through the monitor that the daemon uses.
namespace eigenwatch {

// A fault to inject into the readings, from the first sample at or after a time.
struct TimedFault {
  InjectedFault fault;
  Time from;
};

struct ReplayRequest {
  std::shared_ptr<const PreparedModel> model;
  std::string asset;
  std::optional<Duration> max_age;
  std::optional<Duration> silence;
  std::optional<Selection> selection;  // by default, the tags that have the sensors' names
  bool partial = false;                // continue if the history lacks some of the model's sensors
  std::optional<std::string> labels;
  std::vector<TimedFault> faults;
  OutputFile* scores = nullptr;
  OutputFile* validated = nullptr;
  OutputFile* report = nullptr;
  std::function<void(const Event&)> on_event;
  std::function<void(const Sample&, const Assessment&)> on_sample;
  std::function<void(Monitor&)> before;  // called before the first sample
  std::function<void(Monitor&)> after;   // called after the last sample
};

struct ReplayResult {
  Backtest backtest;
  std::vector<std::string> read_notes;
  std::size_t open_alerts = 0;  // at the end
};

ReplayResult replay(HistoryReader& history, const ReplayRequest& request, const Progress& progress);

// Replays several assets in one pass over the history.
std::vector<ReplayResult> replay(HistoryReader& history, std::span<const ReplayRequest> requests,
                                 const Progress& progress);

}  // namespace eigenwatch
