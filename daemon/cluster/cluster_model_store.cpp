#include "daemon/cluster/cluster_model_store.h"

#include "io/log.h"

namespace eigenwatch {
namespace {

// A model's own entry is written after its parts, and gives their number.
std::string key_of_model(const std::string& hash) { return "model." + hash; }

std::string key_of_lineage(const std::string& asset) { return "lineage." + nats_token(asset); }

template <typename Move>
void move_or_warn(const std::string& hash, Move move) {
  try {
    move();
  } catch (const BrokerError&) {
    throw;
  } catch (const Error& error) {
    log_warning(fmt::format("Model {} cannot move with its asset: {}", short_hash(hash), error.what()));
  }
}

}  // namespace

bool ClusterModelStore::is_uploaded(const std::string& hash) {
  const std::scoped_lock lock(mutex_);
  return seen_.contains(hash);
}

void ClusterModelStore::upload(const Lineage& lineage,
                               const std::vector<std::shared_ptr<const StoredModel>>& in_memory) {
  for (const Lineage::Entry& entry : lineage.entries) {
    const std::string& hash = entry.hash;
    if (is_uploaded(hash)) continue;
    const std::string key = key_of_model(hash);
    move_or_warn(hash, [&] {
      if (!broker_.get(key).data.empty()) return;
      const auto owned =
          std::ranges::find(in_memory, hash, [](const auto& stored) { return stored->model->hash; });
      const std::size_t parts =
          broker_.put_parts(key, owned != in_memory.end() ? (*owned)->text : store_.get(hash).text).count;
      broker_.retry([&] { broker_.client.store(broker_.subject_of(key), std::to_string(parts)); });
    });
    const std::scoped_lock lock(mutex_);
    seen_.insert(hash);
  }
}

void ClusterModelStore::save_lineage(const std::string& asset, const Lineage& lineage) {
  broker_.retry(
      [&] { broker_.client.store(broker_.subject_of(key_of_lineage(asset)), to_text(to_json(lineage))); });
}

std::optional<Lineage> ClusterModelStore::saved_lineage(const std::string& asset) {
  const Json json = try_parse_json(broker_.get(key_of_lineage(asset)).data);
  return json.is_object() ? std::optional(lineage_in(json)) : std::nullopt;
}

ModelStore ClusterModelStore::download(const Lineage& lineage) {
  ModelStore store = store_;
  for (const Lineage::Entry& entry : lineage.entries) {
    if (store_.has(entry.hash)) continue;
    const std::string key = key_of_model(entry.hash);
    move_or_warn(entry.hash, [&] {
      const Json parts = try_parse_json(broker_.get(key).data);
      if (!parts.is_number_unsigned()) throw Error("the fleet has no copy");
      const StoredModel stored = decode_model(broker_.get_parts(key, parts), key);
      try {
        store.put(stored);
      } catch (const std::exception&) {
        store.keep_in_memory(stored);  // the asset reports the disk's failure
      }
    });
  }
  return store;
}

}  // namespace eigenwatch
