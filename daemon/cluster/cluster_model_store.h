#pragma once

#include <set>

#include "daemon/cluster/broker.h"
#include "store/model_store.h"

namespace eigenwatch {

// The cluster's copy of every model that has been in service, by its hash. Thread-safe.
class ClusterModelStore {
 public:
  ClusterModelStore(Broker& broker, ModelStore store) : broker_(broker), store_(std::move(store)) {}

  // Uploads the lineage's models, taking each from `in_memory` or else from the local store.
  void upload(const Lineage& lineage, const std::vector<std::shared_ptr<const StoredModel>>& in_memory);

  // Returns the local store, with as many of the lineage's models as could be fetched. The asset raises an
  // alert if its model is still missing.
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
