#include "store/model_store.h"

#include <mutex>

#include "io/digest.h"
#include "store/fields.h"

namespace eigenwatch::stored {

void describe(auto& field, Lineage::Entry& entry) {
  field("hash", entry.hash);
  field("approved", entry.approved);
}

void describe(auto& field, Lineage& lineage) {
  field("configured", lineage.configured);
  field("entries", lineage.entries);
}

}  // namespace eigenwatch::stored

namespace eigenwatch {
namespace {

constexpr int kLineageFormat = 1;

// Several threads may store the same model or lineage, and would share its temporary file.
std::mutex model_writing;

void write_privately(const Path& path, std::string_view content) {
  make_private_folder(path.parent_path());
  write_file_atomically(path, content, kPrivateFile);
}

}  // namespace

Json to_json(const Lineage& lineage) { return stored::write(lineage); }

Lineage lineage_in(const Json& json) {
  Lineage lineage;
  stored::read(json, lineage);
  return lineage;
}

Path ModelStore::model_path(const std::string& hash) const {
  return state_dir_ / "models" / (short_hash(hash) + ".model.json");
}

Path ModelStore::lineage_path(const std::string& asset) const {
  return state_dir_ / "assets" / (file_name_for(asset) + ".json");
}

bool ModelStore::has(const std::string& hash) const {
  std::error_code ignored;
  return std::filesystem::exists(model_path(hash), ignored);
}

void ModelStore::put(const StoredModel& stored) const {
  const std::scoped_lock lock(model_writing);
  const Path path = model_path(stored.model->hash);
  if (!has(stored.model->hash) || read_file(path) != stored.text) write_privately(path, stored.text);
}

StoredModel ModelStore::get(const std::string& hash) const {
  if (const auto kept = in_memory_.find(hash); kept != in_memory_.end()) return kept->second;
  StoredModel stored = load_model(model_path(hash));
  if (stored.model->hash != hash)
    throw Error("{} has been changed since it was stored", model_path(hash).string());
  return stored;
}

Lineage ModelStore::lineage(const std::string& asset) const {
  const Path path = lineage_path(asset);
  if (!std::filesystem::exists(path)) return {};
  const Json json = parse_json(read_file(path), path.string());
  if (json.is_object() && json.value("format", Json()).is_number() && json["format"] > kLineageFormat)
    throw NewerFormat("{} is of a newer format than this eigenwatch reads; install a newer eigenwatch",
                      path.string());
  try {
    stored::require(json.is_object() && json.value("format", Json()) == kLineageFormat,
                    "of a format that this eigenwatch reads");
    return lineage_in(json);
  } catch (const Error& error) {
    throw Error("{}, the list of the models of {}: {}", path.string(), asset, error.what());
  }
}

void ModelStore::save(const std::string& asset, const Lineage& lineage) const {
  const std::scoped_lock lock(model_writing);
  Json json{{"format", kLineageFormat}, {"asset", asset}};
  json.update(to_json(lineage));
  write_privately(lineage_path(asset), to_text(json, 2) + '\n');
}

}  // namespace eigenwatch
