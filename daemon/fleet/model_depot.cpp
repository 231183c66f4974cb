#include "daemon/fleet/model_depot.h"

#include "daemon/journal.h"

namespace eigenwatch {
namespace {

// Its entry is written last, and counts its parts.
std::string key_of_model(const std::string& hash) { return "model." + hash; }

std::string key_of_lineage(const std::string& asset) { return "lineage." + nats_token(asset); }

template <typename Move>
void move_or_warn(const std::string& hash, Move move) {
  try {
    move();
  } catch (const BrokerTrouble&) {
    throw;
  } catch (const Error& error) {
    log_warning(fmt::format("Model {} cannot move with its asset: {}", short_hash(hash), error.what()));
  }
}

}  // namespace

bool ModelDepot::is_deposited(const std::string& hash) {
  const std::scoped_lock lock(mutex_);
  return seen_.contains(hash);
}

void ModelDepot::deposit(const Lineage& lineage,
                         const std::vector<std::shared_ptr<const StoredModel>>& at_hand) {
  for (const Lineage::Entry& entry : lineage.entries) {
    const std::string& hash = entry.hash;
    if (is_deposited(hash)) continue;
    const std::string key = key_of_model(hash);
    move_or_warn(hash, [&] {
      if (!broker_.get(key).data.empty()) return;
      const auto held =
          std::ranges::find(at_hand, hash, [](const auto& stored) { return stored->model->hash; });
      const std::size_t parts =
          broker_.put_parts(key, held != at_hand.end() ? (*held)->text : shelf_.get(hash).text).count;
      broker_.insist([&] { broker_.link.store(broker_.subject_of(key), std::to_string(parts)); });
    });
    const std::scoped_lock lock(mutex_);
    seen_.insert(hash);
  }
}

void ModelDepot::file(const std::string& asset, const Lineage& lineage) {
  broker_.insist(
      [&] { broker_.link.store(broker_.subject_of(key_of_lineage(asset)), to_text(to_json(lineage))); });
}

std::optional<Lineage> ModelDepot::filed(const std::string& asset) {
  const Json json = try_parse_json(broker_.get(key_of_lineage(asset)).data);
  return json.is_object() ? std::optional(lineage_in(json)) : std::nullopt;
}

ModelShelf ModelDepot::fetch(const Lineage& lineage) {
  ModelShelf shelf = shelf_;
  for (const Lineage::Entry& entry : lineage.entries) {
    if (shelf_.has(entry.hash)) continue;
    const std::string key = key_of_model(entry.hash);
    move_or_warn(entry.hash, [&] {
      const Json parts = try_parse_json(broker_.get(key).data);
      if (!parts.is_number_unsigned()) throw Error("the fleet has no copy");
      const StoredModel stored = decode_model(broker_.get_parts(key, parts), key);
      try {
        shelf.put(stored);
      } catch (const std::exception&) {
        shelf.keep_in_memory(stored);  // the asset tells of the disk
      }
    });
  }
  return shelf;
}

}  // namespace eigenwatch
