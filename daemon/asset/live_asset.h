#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "daemon/asset/adaptation.h"
#include "daemon/asset/initial_trainer.h"
#include "daemon/asset/live_monitor.h"
#include "daemon/asset/model_saver.h"
#include "daemon/asset/rebaseline_requests.h"
#include "daemon/asset/tag_slots.h"

namespace eigenwatch {

enum class AssetState {
  kLearning,   // gathers samples for its first model
  kWatching,   // scores with its model
  kProbing,    // cannot use its model, and waits for enough readings to set up the raw checks
  kRawChecks,  // cannot use its model, and is checked for missing, stuck, impossible and silent data
  kFailed,     // even the raw checks have failed, so it ignores its readings
};

// Why a model went into service, as the audit log has it.
enum class ModelReason { kStart, kLearnt, kReload, kPromote, kRollback, kRetire, kRebaseline, kAutomatic };
template <>
inline constexpr auto kNames<ModelReason> = std::to_array<std::string_view>(
    {"start", "learnt", "reload", "promote", "rollback", "retire", "rebaseline", "automatic promotion"});

// One asset in the daemon: it passes readings to the component that its state calls for, and makes the
// transitions between the states. It is for one thread, and never waits for the disk.
//
// No exception leaves its constructor or its non-const functions. One that occurs drops the asset to the raw
// checks, with a critical alert, until it is reloaded.
class LiveAsset {
 public:
  // Continues from its checkpoint, and from the later events that are `logged`.
  LiveAsset(AssetSettings settings, ModelManager models, const AssetContext& context,
            std::optional<Checkpoint> checkpoint, const AlertIndex::AssetAlerts& logged);
  LiveAsset(const LiveAsset&) = delete;
  LiveAsset& operator=(const LiveAsset&) = delete;

  // An empty name says that the router has dropped all slots, as unknown names had crowded out the sensors.
  void add_slot(std::string name);
  void take(const Readings& readings, SteadyTime now);
  void encode(const Readings& readings, std::string& out);

  // Does what is due: collects finished fits, ends maintenance, and scores a sample that is overdue.
  void tick(SteadyTime now, bool is_input_drained);
  void note_silence(Duration quiet, bool is_input_silent);

  // Scores what still waits, at the end. It waits for a first model until `deadline`.
  void finish(SteadyTime deadline);

  // Adopts changed settings, and the model file if that has changed. `cache` has it loaded, and `opened` is
  // the asset's models read anew, if it had none in service.
  void reconfigure(AssetSettings settings, ModelCache& cache, std::optional<ModelManager> opened);

  // What operators ask for. asset_actions.h and model_change.h check it first.
  void set_maintenance(Maintenance maintenance);
  void accept_as_normal(std::size_t samples, std::optional<std::size_t> sensor);
  void begin_rebaseline(const Checkpoint::Rebaseline& request);
  void replace_models(ModelManager models, ModelReason reason, const std::string& by);
  void save_models_again();

  // Whether it has changed, and its last checkpoint was taken by `time`.
  [[nodiscard]] bool needs_checkpoint(SteadyTime time) const;

  // Null unless it is learning or watching: what it stored before then is kept.
  std::optional<Checkpoint> checkpoint(SteadyTime now);

  [[nodiscard]] const std::string& name() const { return settings_.name; }
  [[nodiscard]] const AssetSettings& settings() const { return settings_; }
  [[nodiscard]] AssetState state() const { return state_; }
  [[nodiscard]] bool has_had_readings() const { return last_arrival_.has_value(); }

  // Why it cannot use its model. Empty while it is learning or watching.
  [[nodiscard]] const std::string& problem() const { return failure_.empty() ? models_.damage() : failure_; }

  // Null unless it is watching or has the raw checks.
  [[nodiscard]] const LiveMonitor* monitor() const { return monitor_ ? &*monitor_ : nullptr; }

  [[nodiscard]] const ModelManager& models() const { return models_; }
  [[nodiscard]] const ModelSaver& model_saver() const { return model_saver_; }
  [[nodiscard]] const Maintenance& maintenance() const { return maintenance_; }
  [[nodiscard]] const Adaptation& adaptation() const { return adaptation_; }
  [[nodiscard]] const InitialTrainer& initial_trainer() const { return initial_trainer_; }
  [[nodiscard]] const AssetMetrics& metrics() const { return metrics_; }

 private:
  template <typename Work>
  void guarded(const Work& work);
  void fail(const std::string& cause);

  void start(std::optional<Checkpoint> checkpoint);
  void restore(Checkpoint checkpoint);
  void dispatch(Readings readings);

  void choose_state(ModelReason reason, const std::string& by);
  void enter_learning();
  void enter_watching(ModelReason reason, const std::string& by);
  void enter_probing();
  void enter_raw_checks();
  void set_state(AssetState state);
  void use_model(const std::shared_ptr<const PreparedModel>& model);
  void drop_monitor(const std::string& reason);

  void take_first_model();
  void take_candidate();
  void finish_rebaseline();
  void apply_maintenance();

  AssetSettings settings_;
  const AssetContext& context_;
  AssetMetrics metrics_;
  AssetState state_ = AssetState::kLearning;
  std::string failure_;  // the exception that it met
  std::optional<std::string> no_model_alert_;

  ModelManager models_;
  ModelSaver model_saver_;
  TagSlots slots_;
  Maintenance maintenance_;
  Recovery recovery_;

  InitialTrainer initial_trainer_;      // used in kLearning
  SchemaProbe probe_;                   // in kProbing
  std::optional<LiveMonitor> monitor_;  // in kWatching and kRawChecks
  Adaptation adaptation_;               // in kWatching
  RebaselineRequests rebaselines_;      // in kWatching

  std::optional<SteadyTime> last_arrival_;
  SteadyTime last_checkpoint_;
  bool has_changed_ = false;
};

using LiveAssets = std::vector<std::unique_ptr<LiveAsset>>;

}  // namespace eigenwatch
