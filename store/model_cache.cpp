#include "store/model_cache.h"

#include "core/error.h"

namespace eigenwatch {

LoadedModel::LoadedModel(StoredModel source)
    : prepared(std::make_shared<PreparedModel>(source.model)),
      stored(std::make_shared<StoredModel>(std::move(source))) {}

const LoadedModel& ModelCache::load(const std::string& asset, const Path& file) {
  Entry& entry = entries_[file];
  try {
    if (!entry.model && entry.failure.empty()) entry.model = LoadedModel(load_model(file));
  } catch (const NewerFormat& error) {
    throw NewerFormat("assets.{}.model: {}", asset, error.what());
  } catch (const std::exception& error) {
    entry.failure = error.what();
  }
  if (!entry.model) throw Error("assets.{}.model: {}", asset, entry.failure);
  return entry.model;
}

}  // namespace eigenwatch
