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
#include "core/train/reservoir.h"
#include "core/train/stream_factor.h"

namespace eigenwatch {

std::vector<Sensor> sensors_named(const std::vector<std::string>& names);

// Fits a model in one pass over a stream of samples, in memory that does not grow with their number.
class Trainer {
 public:
  // All that the samples so far have left.
  struct State {
    std::uint64_t rows_read = 0;
    std::uint64_t stopped_rows = 0;
    std::uint64_t absurd_rows = 0;
    Time from;
    Time to;
    RunningGate gate;
    std::vector<Window> reservoir;
    Window window;
    std::optional<StreamFactor> stream;  // once the reservoir has overflowed
    bool follows = false;
  };

  // Throws an Error if the options are invalid or name a sensor that is not there.
  Trainer(std::vector<Sensor> sensors, FitOptions options);

  // Folds the samples, which come in the order of its sensors, into a copy of `prior`.
  Trainer(std::shared_ptr<const Model> prior, FitOptions options);

  Trainer(const Trainer&) = delete;
  Trainer& operator=(const Trainer&) = delete;

  void add(Time time, std::span<const double> sample);

  // Says that the next sample does not follow the last.
  void interrupt() { state_.follows = false; }

  // How many samples have counted so far.
  [[nodiscard]] std::uint64_t rows() const { return state_.rows_read - state_.stopped_rows; }

  // Throws an Error that says why, if the samples cannot give a sound model.
  [[nodiscard]] Model finish() const;

  [[nodiscard]] const State& state() const {
    await_folds();
    return state_;
  }

  // `saved` must come from a trainer with the same sensors. The next sample does not follow its last.
  void restore(State saved);

 private:
  void close_window();
  void judge_stream();
  void fold(const Window& window);
  void await_folds() const;

  FitOptions options_;
  std::shared_ptr<const Model> prior_;
  Model draft_;  // all but the modes
  std::size_t most_windows_;
  State state_;
  mutable std::array<std::future<void>, StreamFactor::kLanes> folding_;  // on other threads, into the stream
};

}  // namespace eigenwatch
