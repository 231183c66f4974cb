#pragma once

#include <map>
#include <memory>

#include "config/config.h"
#include "core/monitor/prepared.h"
#include "daemon/clock.h"
#include "store/model_shelf.h"

namespace eigenwatch {

// A model ready for service, with the bytes that it is known by.
struct ReadyModel {
  std::shared_ptr<const PreparedModel> prepared;
  std::shared_ptr<const StoredModel> stored;

  ReadyModel() = default;
  explicit ReadyModel(StoredModel source);

  explicit operator bool() const { return prepared != nullptr; }
  [[nodiscard]] const Model& model() const { return *prepared->model; }
};

// Loads each model file once, however many assets name it.
class ModelFiles {
 public:
  // Throws an Error that names the key if the file cannot be read or used.
  const ReadyModel& load(const AssetSettings& asset);

  // Loads them all, and throws an Error for what is wrong with the config and not with a model: a file that
  // is not there, or a tag for a sensor that its model lacks.
  void load_all(const Config& config);

 private:
  std::map<Path, ReadyModel> loaded_;
};

// Which model an asset has in service, and which it had before. A person's change is on disk before it
// counts.
class ModelOffice {
 public:
  // Only reads. See reopen(). In a fleet the lineage is `handed` over, and is not the shelf's.
  ModelOffice(const AssetSettings& asset, ModelShelf shelf, ModelFiles& files,
              const std::optional<Lineage>& handed = {})
      : shelf_(std::move(shelf)), is_in_fleet_(handed), lineage_(handed.value_or(Lineage())) {
    reopen(asset, files, false);
  }

  // A promotion outlives a restart, unless the config's model file has changed since: that is a person's
  // later choice. To open `afresh` is to forget the models that the asset had.
  void reopen(const AssetSettings& asset, ModelFiles& files, bool afresh);

  // Null for an asset that has yet to learn, or whose model is damaged.
  [[nodiscard]] const ReadyModel& in_service() const { return in_service_; }
  [[nodiscard]] bool is_damaged() const { return !damage_.empty(); }
  [[nodiscard]] const std::string& damage() const { return damage_; }

  // The last model that a person put in service.
  [[nodiscard]] const std::shared_ptr<const Model>& approved() const { return approved_; }

  // Puts the model that audit records cite on the shelf, if it is not there. A failing disk is tried again.
  void shelve_if_due(SteadyTime now);

  void install(const ReadyModel& model, bool approved);

  // A first model serves even if it cannot be stored yet.
  void install_learnt(const ReadyModel& model);

  // Returns false if the config's file is the one that was last taken from it.
  bool install_configured(const ReadyModel& model);

  [[nodiscard]] const Lineage& lineage() const { return lineage_; }
  void roll_back();
  [[nodiscard]] bool can_roll_back() const { return lineage_.entries.size() > 1; }

 private:
  void open(const AssetSettings& asset, ModelFiles& files, bool afresh);
  [[nodiscard]] bool is_new_choice(const std::string& hash) const;
  void move_to(Lineage lineage, const ReadyModel& model);
  [[nodiscard]] std::shared_ptr<const Model> find_approved(const Lineage& lineage,
                                                           const ReadyModel& last) const;

  std::string asset_;
  ModelShelf shelf_;
  bool is_in_fleet_;
  Lineage lineage_;
  bool lineage_unsaved_ = false;
  std::optional<SteadyTime> shelving_due_;
  bool has_complained_ = false;
  ReadyModel in_service_;
  std::shared_ptr<const Model> approved_;
  std::string damage_;
};

}  // namespace eigenwatch
