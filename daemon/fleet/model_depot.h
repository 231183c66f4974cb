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

  // Onto the shelf, as far as it can. An asset tells of a model that it then lacks.
  void fetch(const Lineage& lineage);

  [[nodiscard]] const ModelShelf& shelf() const { return shelf_; }

 private:
  bool is_deposited(const std::string& hash);

  Broker& broker_;
  ModelShelf shelf_;
  std::mutex mutex_;
  std::set<std::string> seen_;
};

}  // namespace eigenwatch
