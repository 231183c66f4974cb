#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/model/model.h"
#include "core/train/options.h"
#include "core/train/reservoir.h"
#include "core/train/stream_factor.h"

namespace eigenwatch {

std::vector<Sensor> sensors_named(const std::vector<std::string>& names);

// Fits a model in one pass over a stream of samples, in memory that does not grow with their number.
class Trainer {
 public:
  // Throws an Error if the options are invalid or name a sensor that is not there.
  Trainer(std::vector<Sensor> sensors, FitOptions options);

  // Folds the samples, which come in the order of its sensors, into a copy of `prior`.
  Trainer(std::shared_ptr<const Model> prior, FitOptions options);

  void add(Time time, std::span<const double> sample);

  // Says that the next sample does not follow the last.
  void interrupt() { follows_ = false; }

  // How many samples have counted so far.
  [[nodiscard]] std::uint64_t rows() const { return draft_.provenance.rows_read - stopped_rows_; }

  // Throws an Error that says why, if the samples cannot give a sound model.
  [[nodiscard]] Model finish() const;

 private:
  void close_window();

  FitOptions options_;
  std::shared_ptr<const Model> prior_;
  Model draft_;  // all but the modes
  RunningGate gate_;
  Reservoir reservoir_;
  Window window_;
  std::optional<StreamFactor> stream_;  // once the reservoir has overflowed
  bool follows_ = false;
  std::uint64_t stopped_rows_ = 0;
  std::uint64_t absurd_rows_ = 0;
};

}  // namespace eigenwatch
