#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/config.h"
#include "store/model_cache.h"
#include "store/model_store.h"

namespace eigenwatch {

// Loads every model file of the config. Throws an Error for what is wrong with the config rather than with a
// model: a file that is not there or is of a newer format, or a tag for a sensor that its model lacks.
void load_all(const Config& config, ModelCache& cache);

// Which model an asset has in service, and which it had before. It is cheap to copy, so that what reads or
// writes the disk can be done on a copy, away from the scoring thread.
class ModelManager {
 public:
  // Reads the disk. A promotion outlives a restart, unless the config's model file has changed since: that is
  // a person's later choice. In a cluster the lineage comes with the asset. Throws only a NewerFormat.
  ModelManager(const AssetSettings& asset, ModelStore store, ModelCache& cache,
               const std::optional<Lineage>& from_cluster = {});

  // Reads the disk. Forgets the asset's models, and starts again from its config.
  void reopen_afresh(const AssetSettings& asset, ModelCache& cache) { open(asset, cache, true); }

  // Reads the disk. Throws an Error if there is no earlier model.
  void roll_back();

  // Writes the models and the lineage that are not on the disk yet. Call mark_saved() after it succeeds.
  void save() const;
  void mark_saved();

  // These change only the memory. A model is `approved` unless it was promoted automatically.
  void install(const LoadedModel& model, bool approved);
  bool install_configured(const LoadedModel& model);  // false if the config's file has not changed
  void forget_all();
  void mark_unsaved() { is_lineage_unsaved_ = !is_damaged(); }

  // Null for an asset that has yet to learn, or whose model is damaged.
  [[nodiscard]] const LoadedModel& in_service() const { return in_service_; }

  // The last model that a person put in service.
  [[nodiscard]] const LoadedModel& approved() const { return approved_; }

  // How much of each sensor's offset the automatic promotions have accepted since then. Empty if none has.
  [[nodiscard]] const std::vector<double>& absorbed_offsets() const { return absorbed_; }

  [[nodiscard]] bool is_damaged() const { return !damage_.empty(); }
  [[nodiscard]] const std::string& damage() const { return damage_; }
  [[nodiscard]] const Lineage& lineage() const { return lineage_; }
  [[nodiscard]] bool can_roll_back() const { return lineage_.entries.size() > 1; }
  [[nodiscard]] bool is_saved() const { return unsaved_.empty() && !is_lineage_unsaved_; }
  [[nodiscard]] const std::vector<std::shared_ptr<const StoredModel>>& unsaved() const { return unsaved_; }

 private:
  void open(const AssetSettings& asset, ModelCache& cache, bool afresh);
  LoadedModel update_lineage(const AssetSettings& asset, ModelCache& cache, bool afresh);
  [[nodiscard]] bool is_new_choice(const std::string& hash) const;
  [[nodiscard]] LoadedModel load(const std::string& hash, const LoadedModel& at_hand) const;
  void serve_last(const LoadedModel& at_hand);

  std::string asset_;
  ModelStore store_;
  bool is_in_cluster_;
  Lineage lineage_;
  LoadedModel in_service_;
  LoadedModel approved_;
  std::vector<double> absorbed_;
  std::string damage_;
  std::vector<std::shared_ptr<const StoredModel>> unsaved_;
  bool is_lineage_unsaved_ = false;
};

}  // namespace eigenwatch
