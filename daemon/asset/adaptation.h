#pragma once

#include <future>
#include <memory>
#include <optional>

#include "core/monitor/candidate_trainer.h"
#include "core/monitor/model_drift.h"
#include "daemon/asset/model_manager.h"
#include "daemon/asset/training_executor.h"
#include "io/clock.h"
#include "io/json.h"
#include "store/checkpoint.h"

namespace eigenwatch {

struct Candidate {
  LoadedModel model;
  Drift drift;            // from the approved model
  bool accepted = false;  // it learnt what a person called the new normal
  std::optional<std::size_t> accepted_sensor;
};

// Keeps a candidate model up with an asset's normal running. It never touches the model in service.
class Adaptation {
 public:
  Adaptation(const AssetSettings& settings, const ModelManager& model_manager,
             TrainingExecutor& training_executor)
      : settings_(settings), model_manager_(model_manager), training_executor_(training_executor) {}

  void observe(const Sample& sample, const Monitor& monitor, SteadyTime now);

  // The next `samples` are normal, whatever the model in service makes of them, but for
  // the readings of accused sensors other than `sensor`.
  void accept(std::size_t samples, std::optional<std::size_t> sensor);

  // Returns whether a new candidate has come.
  bool collect();

  // Call when another model goes into service.
  void reset();

  // Gives a sensor the same new baseline in what was saved before a reset as it has in the model in service.
  void restore_rebaselined(Checkpoint::Adapting saved, std::size_t sensor, double shift);

  [[nodiscard]] const std::optional<Candidate>& candidate() const { return candidate_; }
  [[nodiscard]] Json status() const;

  [[nodiscard]] Checkpoint::Adapting save() const;
  void restore(Checkpoint::Adapting saved);

 private:
  void fit_if_ready();
  [[nodiscard]] const std::shared_ptr<const Model>& prior() const;

  const AssetSettings& settings_;
  const ModelManager& model_manager_;
  TrainingExecutor& training_executor_;
  std::shared_ptr<CandidateTrainer> trainer_;  // shared with the fit, which only reads it
  std::future<Candidate> fitting_;
  std::optional<Candidate> candidate_;
  SteadyTime next_start_;
  bool has_turn_ = false;  // then `next_start_` is booked with the training executor
  std::string problem_;    // why the last fit failed
};

}  // namespace eigenwatch
