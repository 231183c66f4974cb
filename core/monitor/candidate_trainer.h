#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/monitor/monitor.h"
#include "core/train/trainer.h"
#include "core/train/trainer_state.h"

namespace eigenwatch {

// Collects live samples for the next candidate model, without changing the model in service. A suspect
// sensor's readings are replaced by estimates, so that its fault is not learnt.
class CandidateTrainer {
 public:
  struct Plan {
    std::size_t samples = 0;
    double forget = 0;
    bool accept_all = false;                     // an operator has declared the present behaviour normal
    std::optional<std::size_t> accepted_sensor;  // a suspect whose readings were declared normal too
  };

  CandidateTrainer(const std::shared_ptr<const Model>& prior, Plan plan);

  // Call with each sample, after the monitor has processed it. A fault begins before its alert, so a sample
  // is learnt only once the samples after it have raised no alert.
  void observe(const Sample& sample, const Monitor& monitor);

  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] std::size_t gathered() const { return trainer_.rows(); }
  [[nodiscard]] bool is_ready() const { return gathered() >= plan_.samples; }
  [[nodiscard]] Model finish() const { return trainer_.finish(); }

  // Whether the last sample was left out because of a warning on the process or on the asset's data.
  [[nodiscard]] bool is_paused() const { return is_paused_; }

  // The delayed samples are not saved, because a restart loses the samples that would show them to be normal.
  [[nodiscard]] const TrainerState& state() const { return trainer_.state(); }
  void restore(TrainerState saved) { trainer_.restore(std::move(saved)); }

 private:
  void replace_suspects(const Monitor& monitor, std::span<double> sample) const;

  Plan plan_;
  Trainer trainer_;
  std::vector<Time> times_;  // a ring of the delayed samples
  std::vector<double> values_;
  std::size_t clear_run_ = 0;
  SensorSet suspects_;
  bool is_paused_ = false;
};

}  // namespace eigenwatch
