#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "config/config.h"
#include "core/train/trainer.h"
#include "ingest/batch.h"

namespace eigenwatch {

// Gathers an asset's first training window from live readings. The first few samples show which sensors
// it has, and how often they report.
class Learner {
 public:
  explicit Learner(const AssetSettings& settings) : settings_(settings) {}
  Learner(const Learner&) = delete;
  Learner& operator=(const Learner&) = delete;

  // `slots` names the readings' columns. Returns how many samples this made.
  // Throws an Error if the settings name a sensor that the asset turns out not to have.
  std::size_t add(const Readings& readings, const std::vector<std::string>& slots);

  [[nodiscard]] std::size_t gathered() const { return trainer_ ? trainer_->rows() : 0; }
  [[nodiscard]] bool is_ready() const { return gathered() >= settings_.learn->samples; }

  // The provisional model. May run on another thread.
  [[nodiscard]] Model finish() const;

 private:
  void begin(const std::vector<std::string>& slots);
  void push(const Readings& readings);

  const AssetSettings& settings_;
  Batch first_;
  std::vector<std::vector<Time>> arrivals_;  // of each slot, in `first_`
  std::optional<Trainer> trainer_;
  std::optional<Aligner> aligner_;
  std::size_t width_ = 0;
  std::size_t samples_ = 0;
};

}  // namespace eigenwatch
