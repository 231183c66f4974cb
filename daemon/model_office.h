#pragma once

#include <map>
#include <memory>

#include "config/config.h"
#include "core/model/prepared.h"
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
  const ReadyModel& load(const AssetSettings& asset);

 private:
  std::map<Path, ReadyModel> loaded_;
};

// Which model an asset has in service, and which it had before. Every change is on disk before it counts.
class ModelOffice {
 public:
  // A promotion outlives a restart, unless the config's model file has changed since: that is a person's
  // later choice. Only reads.
  ModelOffice(const AssetSettings& asset, const ModelShelf& shelf, ModelFiles& files);

  // Null for an asset that has yet to learn.
  [[nodiscard]] const ReadyModel& in_service() const { return in_service_; }

  // The last model that a person put in service.
  [[nodiscard]] const std::shared_ptr<const Model>& approved() const { return approved_; }

  // Makes sure that the model which audit records will cite is on the shelf.
  void shelve() const;

  void install(const ReadyModel& model, bool approved);

  // Returns false if the config's file is the one that was last taken from it.
  bool install_configured(const ReadyModel& model);

  void roll_back();

 private:
  void move_to(Lineage lineage, const ReadyModel& model);
  [[nodiscard]] std::shared_ptr<const Model> find_approved(const Lineage& lineage,
                                                           const ReadyModel& last) const;

  const std::string& asset_;
  const ModelShelf& shelf_;
  Lineage lineage_;
  bool unsaved_ = false;
  ReadyModel in_service_;
  std::shared_ptr<const Model> approved_;
};

}  // namespace eigenwatch
