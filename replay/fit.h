#pragma once

#include <future>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/train/trainer.h"
#include "replay/sampling.h"

// Fits a model on history files.
namespace eigenwatch {

using Renaming = std::pair<std::string, std::string>;  // the old name, and the new

struct FitRequest {
  FitOptions options;
  Sampling sampling;
  TimeChoice times;
  std::vector<std::size_t> tags;  // the tags that become a new model's sensors
  std::vector<Renaming> renamings;
  std::vector<Sensor> tag_sheet;
  std::shared_ptr<const Model> prior;  // the model to update
  std::string settings;                // the user's options, for the model's provenance
};

struct FitResult {
  Model model;
  std::vector<std::string> read_notes;
};

// The fit of one model. Several jobs can share one pass over the history.
class FitJob {
 public:
  FitJob(const HistoryReader& history, FitRequest request);

  SampleConsumer take_consumer() { return std::move(consumer_); }

  // Call once the history has been read. Adds the fit's own notes to `read_notes`.
  FitResult finish(std::vector<std::string> read_notes,
                   const std::shared_future<std::string>& history_hash) const;

 private:
  void take(const Sample& sample);

  const HistoryReader& history_;
  FitRequest request_;
  SampleConsumer consumer_;
  Resampling resampling_;
  std::optional<Trainer> trainer_;
  std::uint64_t outside_ = 0;
  std::uint64_t excluded_ = 0;
  std::uint64_t taken_ = 0;
};

FitResult fit(HistoryReader& history, FitRequest request, const Progress& progress);

}  // namespace eigenwatch
