#pragma once

#include <future>
#include <memory>
#include <optional>

#include "daemon/asset/model_manager.h"
#include "daemon/asset/schema_probe.h"
#include "daemon/asset/training_executor.h"
#include "store/checkpoint.h"

namespace eigenwatch {

// Gathers an asset's first training window from live readings, and has a provisional model fitted on it.
class InitialTrainer {
 public:
  // `slots` names the readings' columns.
  InitialTrainer(AssetSettings settings, const std::vector<std::string>& slots,
                 TrainingExecutor& training_executor)
      : settings_(std::move(settings)), slots_(slots), training_executor_(training_executor) {}
  InitialTrainer(const InitialTrainer&) = delete;
  InitialTrainer& operator=(const InitialTrainer&) = delete;

  // Returns how many samples this made.
  // Throws an Error if the settings name a sensor that the asset turns out not to have.
  std::size_t add(const Readings& readings);

  [[nodiscard]] std::size_t gathered() const { return trainer_ ? trainer_->rows() : 0; }

  // Whether to take the model now: it is ready by `deadline`, or too many readings wait for it.
  [[nodiscard]] bool is_done(SteadyTime deadline = {}) const;

  // Throws an Error that says why the window gave none.
  LoadedModel take_model() { return fit_.get(); }

  // The readings that came after the window.
  Batch take_waiting() { return std::exchange(waiting_, {}); }

  [[nodiscard]] Checkpoint::Learning save() const;

  // Does nothing if that was gathered under other settings.
  void restore(Checkpoint::Learning saved);

 private:
  void begin();
  void gather(const Readings& readings);
  void fit_if_ready();

  AssetSettings settings_;
  const std::vector<std::string>& slots_;
  TrainingExecutor& training_executor_;
  SchemaProbe probe_;
  std::vector<std::uint8_t> unheard_;
  Duration period_{};
  std::shared_ptr<Trainer> trainer_;  // shared with the fit, which only reads it
  std::optional<Aligner> aligner_;
  std::size_t samples_ = 0;
  std::future<LoadedModel> fit_;
  Batch waiting_;
};

}  // namespace eigenwatch
