#pragma once

#include <set>

#include "daemon/cluster/broker.h"
#include "store/model_store.h"

namespace eigenwatch {

// The fleet's copy of every model that has been in service, by its hash. Thread-safe.
class ClusterModelStore {
 public:
  ClusterModelStore(Broker& broker, ModelStore store) : broker_(broker), store_(std::move(store)) {}

  // Each is one of those `at_hand`, or on the shelf.
  void upload(const Lineage& lineage, const std::vector<std::shared_ptr<const StoredModel>>& at_hand);

  // Returns the shelf, with as many of them as could be had. An asset tells of a model that it then lacks.
  ModelStore download(const Lineage& lineage);

  // A copy of an asset's lineage, apart from its feed's state, for when it is given another feed.
  void save_lineage(const std::string& asset, const Lineage& lineage);
  std::optional<Lineage> saved_lineage(const std::string& asset);

  [[nodiscard]] const ModelStore& store() const { return store_; }

 private:
  bool is_uploaded(const std::string& hash);

  Broker& broker_;
  ModelStore store_;
  std::mutex mutex_;
  std::set<std::string> seen_;
};

}  // namespace eigenwatch
