#pragma once

#include <future>
#include <memory>
#include <optional>

#include "core/monitor/candidate_trainer.h"
#include "core/monitor/model_distance.h"
#include "daemon/asset/asset_metrics.h"
#include "daemon/asset/model_manager.h"
#include "daemon/asset/training_executor.h"
#include "store/checkpoint.h"

namespace eigenwatch {

struct Candidate {
  LoadedModel model;
  ModelDistance drift;    // from the approved model
  bool accepted = false;  // it learnt what a person called the new normal
  std::optional<std::size_t> accepted_sensor;
};

// The model with this sensor's baseline shifted.
LoadedModel rebaselined(const Model& model, std::size_t sensor, double shift);

// Keeps a candidate model up to date with an asset's normal running. It never changes the model in service.
class Adaptation {
 public:
  Adaptation(const AssetSettings& settings, const ModelManager& models, AssetMetrics& metrics,
             TrainingExecutor& training)
      : settings_(settings), models_(models), metrics_(metrics), training_(training) {}

  // Call with each sample, after the monitor has scored it.
  void observe(const Sample& sample, const Monitor& monitor, SteadyTime now);

  // The next `samples` count as normal, whatever their scores. Readings of sensors under alert do not, except
  // those of `sensor`.
  void accept(std::size_t samples, std::optional<std::size_t> sensor);

  // Takes a finished fit. Returns whether that gave a new candidate.
  bool collect();

  // Whether the new candidate is to go into service without a person. Logs why not, where one might expect
  // it.
  [[nodiscard]] bool may_promote() const;

  // Call when another model goes into service, unless it differs only by a rebaseline.
  void reset();
  void follow_rebaseline(std::size_t sensor, double shift);

  [[nodiscard]] const std::optional<Candidate>& candidate() const { return candidate_; }

  // Null unless samples for the next candidate are being gathered or fitted.
  [[nodiscard]] const CandidateTrainer* trainer() const { return trainer_.get(); }

  // Why the last fit failed.
  [[nodiscard]] const std::string& problem() const { return problem_; }

  [[nodiscard]] Checkpoint::Adapting save() const;

  // What does not fit the model in service is dropped, with a warning.
  void restore(Checkpoint::Adapting saved);

 private:
  void fit_if_ready();
  void set_candidate(std::optional<Candidate> candidate);
  void resume_gathering(const CandidateTrainer::Plan& plan, TrainerState gathered);
  [[nodiscard]] const std::shared_ptr<const Model>& prior() const;

  const AssetSettings& settings_;
  const ModelManager& models_;
  AssetMetrics& metrics_;
  TrainingExecutor& training_;
  std::shared_ptr<CandidateTrainer> trainer_;  // shared with the fit, which only reads it
  std::future<Candidate> fitting_;
  std::optional<Candidate> candidate_;
  SteadyTime next_start_;
  bool is_scheduled_ = false;  // `next_start_` is then the time that the training executor gave
  std::string problem_;
};

}  // namespace eigenwatch
