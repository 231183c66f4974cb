#pragma once

#include <future>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/train/trainer.h"
#include "replay/sampling.h"

namespace eigenwatch {

using Renaming = std::pair<std::string, std::string>;  // the old name, and the new

struct FitRequest {
  FitOptions options;
  Sampling sampling;
  TimeChoice times;
  std::vector<std::size_t> tags;  // of a new model's sensors
  std::vector<Renaming> renamings;
  std::vector<Sensor> tag_sheet;
  std::shared_ptr<const Model> prior;  // the model to update
  std::string settings;                // as the user gave them, for the record
};

struct FitResult {
  Model model;
  std::vector<std::string> read_notes;  // of what was read
};

// One model's fit, which may share a pass over the log with others.
class FitJob {
 public:
  FitJob(const HistoryReader& history, FitRequest request);

  SampleConsumer take_consumer() { return std::move(consumer_); }

  // Once the log has been read. Adds to the `account` of that.
  FitResult finish(std::vector<std::string> read_notes,
                   const std::shared_future<std::string>& log_hash) const;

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
