#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/train/options.h"
#include "replay/sampling.h"

namespace eigenwatch {

// Both ends included.
struct TimeRange {
  Time from = Time::min();
  Time to = Time::max();

  [[nodiscard]] bool holds(Time time) const { return time >= from && time <= to; }
};

using Renaming = std::pair<std::string, std::string>;  // the old name, and the new

struct FitRequest {
  FitOptions options;
  Sampling sampling;
  TimeRange window;
  std::vector<TimeRange> excluded;
  std::vector<std::string> ignored;
  std::vector<Renaming> renamings;
  std::vector<Sensor> tag_sheet;
  std::shared_ptr<const Model> prior;  // the model to update
  std::string settings;                // as the user gave them, for the record
};

struct FitResult {
  Model model;
  std::vector<std::string> account;  // of what was read
};

FitResult fit(Log& log, FitRequest request, const Progress& progress);

}  // namespace eigenwatch
