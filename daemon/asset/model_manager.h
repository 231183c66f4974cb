#pragma once

#include <map>
#include <memory>

#include "config/config.h"
#include "core/monitor/prepared_model.h"
#include "io/clock.h"
#include "store/model_cache.h"
#include "store/model_store.h"

namespace eigenwatch {

// Loads every model file of the config. Throws an Error for what is wrong with the config and not with a
// model.
void load_all(const Config& config, ModelCache& cache);

// Which model an asset has in service, and which it had before. A person's change is on disk before it
// counts.
class ModelManager {
 public:
  // Only reads. See reopen(). In a fleet the lineage is `handed` over, and is not the shelf's.
  ModelManager(const AssetSettings& asset, ModelStore store, ModelCache& files,
               const std::optional<Lineage>& handed = {})
      : store_(std::move(store)), is_in_cluster_(handed), lineage_(handed.value_or(Lineage())) {
    reopen(asset, files, false);
  }

  // A promotion outlives a restart, unless the config's model file has changed since: that is a person's
  // later choice. To open `afresh` is to forget the models that the asset had.
  void reopen(const AssetSettings& asset, ModelCache& files, bool afresh);

  // Null for an asset that has yet to learn, or whose model is damaged.
  [[nodiscard]] const LoadedModel& in_service() const { return in_service_; }
  [[nodiscard]] bool is_damaged() const { return !damage_.empty(); }
  [[nodiscard]] const std::string& damage() const { return damage_; }

  // The last model that a person put in service.
  [[nodiscard]] const std::shared_ptr<const Model>& approved() const { return approved_; }

  // Puts the model that audit records cite on the shelf, if it is not there. A failing disk is tried again.
  void store_if_due(SteadyTime now);

  void install(const LoadedModel& model, bool approved);

  // A first model serves even if it cannot be stored yet.
  void install_learnt(const LoadedModel& model);

  // Returns false if the config's file is the one that was last taken from it.
  bool install_configured(const LoadedModel& model);

  [[nodiscard]] const Lineage& lineage() const { return lineage_; }
  void roll_back();
  [[nodiscard]] bool can_roll_back() const { return lineage_.entries.size() > 1; }

 private:
  void open(const AssetSettings& asset, ModelCache& files, bool afresh);
  [[nodiscard]] bool is_new_choice(const std::string& hash) const;
  void move_to(Lineage lineage, const LoadedModel& model);
  [[nodiscard]] std::shared_ptr<const Model> find_approved(const Lineage& lineage,
                                                           const LoadedModel& last) const;

  std::string asset_;
  ModelStore store_;
  bool is_in_cluster_;
  Lineage lineage_;
  bool lineage_unsaved_ = false;
  std::optional<SteadyTime> store_due_;
  bool has_complained_ = false;
  LoadedModel in_service_;
  std::shared_ptr<const Model> approved_;
  std::string damage_;
};

}  // namespace eigenwatch
