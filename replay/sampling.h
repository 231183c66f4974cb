#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "core/align/aligner.h"
#include "core/model/model.h"
#include "ingest/history/history_reader.h"

// Turns a history file's readings into samples, for every command that works on history.
namespace eigenwatch {

struct Sampling {
  std::optional<Duration> period;  // resample to this
  Resampling resampling = Resampling::kMean;
  std::optional<Duration> max_age;
};

// Both ends included.
struct TimeRange {
  Time from = Time::min();
  Time to = Time::max();

  [[nodiscard]] bool contains(Time time) const { return time >= from && time <= to; }
};

// The part of the history to learn from.
struct TimeChoice {
  TimeRange window;
  std::vector<TimeRange> excluded;

  [[nodiscard]] bool contains(Time time) const {
    return window.contains(time) &&
           std::ranges::none_of(excluded, [&](const TimeRange& range) { return range.contains(time); });
  }
};

// The alignment options for a history that has no model yet.
AlignOptions alignment_for(const HistoryReader& history, const Sampling& sampling);

// Selects these tags, in this order.
Selection select_tags(const HistoryReader& history, const std::vector<std::size_t>& tags);

// Selects the history's tags in the order of the model's sensors.
Selection select_sensors(const HistoryReader& history, const Model& model);

// The model's sensors that have no tag. Throws an Error that names them, unless `partial`.
std::vector<std::size_t> lacking_sensors(const HistoryReader& history, const Model& model,
                                         const Selection& selection, bool partial);

// Throws an Error that names the option if the history has no such tag.
std::size_t require_tag(const HistoryReader& history, const std::string& name, std::string_view option);

// The history's sensor tags, except for the `ignored` ones.
std::vector<std::size_t> sensor_tags_without(HistoryReader& history, const std::vector<std::string>& ignored);

// Receives the samples made from a selection of the history's tags.
struct SampleConsumer {
  Selection selection;
  std::size_t width = 0;
  AlignOptions alignment;
  Aligner::Sink sink;
};

// Reads the history once, through an aligner for each consumer. Returns the notes on what was read, resampled
// and dropped.
std::vector<std::string> read_samples(HistoryReader& history, std::vector<SampleConsumer> consumers,
                                      const Progress& progress);

}  // namespace eigenwatch
