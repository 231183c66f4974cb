#pragma once

#include <map>
#include <string>
#include <vector>

#include "io/json.h"
#include "store/model_file.h"

namespace eigenwatch {

// The models that an asset has had in service, so that a promotion outlives a restart and can be undone.
struct Lineage {
  struct Entry {
    std::string hash;
    bool approved = true;  // by a person, and not promoted automatically

    bool operator==(const Entry&) const = default;
  };

  std::string configured;      // the hash that the config's model file had; empty for an asset that learns
  std::vector<Entry> entries;  // the last is in service

  bool operator==(const Lineage&) const = default;
};

Json to_json(const Lineage& lineage);
Lineage lineage_in(const Json& json);

// The daemon's own models, in its state folder. Each is kept under its hash, as audit records cite them.
class ModelStore {
 public:
  explicit ModelStore(Path state_dir) : state_dir_(std::move(state_dir)) {}

  [[nodiscard]] bool has(const std::string& hash) const;
  void put(const StoredModel& stored) const;
  [[nodiscard]] StoredModel get(const std::string& hash) const;

  // For get(), where the disk will not take it.
  void keep_in_memory(const StoredModel& stored) { in_memory_[stored.model->hash] = stored; }

  [[nodiscard]] Lineage lineage(const std::string& asset) const;  // empty if none is stored
  void save(const std::string& asset, const Lineage& lineage) const;

 private:
  [[nodiscard]] Path model_path(const std::string& hash) const;
  [[nodiscard]] Path lineage_path(const std::string& asset) const;

  Path state_dir_;
  std::map<std::string, StoredModel> in_memory_;
};

}  // namespace eigenwatch
