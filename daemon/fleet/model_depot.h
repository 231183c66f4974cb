#pragma once

#include <set>

#include "daemon/fleet/broker.h"
#include "store/model_shelf.h"

namespace eigenwatch {

// The fleet's copy of every model that has been in service, by its hash. Thread-safe.
class ModelDepot {
 public:
  ModelDepot(Broker& broker, ModelShelf shelf) : broker_(broker), shelf_(std::move(shelf)) {}

  // Each is one of those `at_hand`, or on the shelf.
  void deposit(const Lineage& lineage, const std::vector<std::shared_ptr<const StoredModel>>& at_hand);

  // Returns the shelf, with as many of them as could be had. An asset tells of a model that it then lacks.
  ModelShelf fetch(const Lineage& lineage);

  // A copy of an asset's lineage, apart from its feed's state, for when it is given another feed.
  void file(const std::string& asset, const Lineage& lineage);
  std::optional<Lineage> filed(const std::string& asset);

  [[nodiscard]] const ModelShelf& shelf() const { return shelf_; }

 private:
  bool is_deposited(const std::string& hash);

  Broker& broker_;
  ModelShelf shelf_;
  std::mutex mutex_;
  std::set<std::string> seen_;
};

}  // namespace eigenwatch
