#pragma once

#include <cstdint>
#include <future>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/model/model.h"
#include "core/train/options.h"

namespace eigenwatch {

struct TrainerState;
struct Window;

std::vector<Sensor> sensors_named(const std::vector<std::string>& names);

// Fits a model in one pass over a stream of samples, in memory that does not grow with their number.
class Trainer {
 public:
  // Throws an Error if the options are invalid or name a sensor that is not there.
  Trainer(std::vector<Sensor> sensors, FitOptions options);

  // Folds the samples, which come in the order of its sensors, into a copy of `prior`.
  Trainer(std::shared_ptr<const Model> prior, FitOptions options);

  Trainer(const Trainer&) = delete;
  Trainer& operator=(const Trainer&) = delete;
  ~Trainer();

  // Throws an Error unless the sample has a value, or NaN, for each sensor.
  void add(Time time, std::span<const double> sample);

  // Marks a gap before the next sample.
  void interrupt();

  // How many samples have counted so far.
  [[nodiscard]] std::uint64_t rows() const;

  // Throws an Error that says why, if the samples cannot give a usable model.
  [[nodiscard]] Model finish() const;

  [[nodiscard]] const TrainerState& state() const;

  // `saved` must come from a trainer with the same sensors. The next sample does not follow its last.
  void restore(TrainerState saved);

 private:
  void close_window();
  void update_screening();
  void fold(const Window& window);
  void await_folds() const;

  FitOptions options_;
  std::shared_ptr<const Model> prior_;
  Model draft_;  // all but the modes
  std::size_t most_windows_;
  std::unique_ptr<TrainerState> state_;
  mutable std::vector<std::future<void>> folding_;  // on other threads, into the stream
};

}  // namespace eigenwatch
