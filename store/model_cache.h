#pragma once

#include <map>
#include <memory>
#include <string>

#include "core/monitor/prepared_model.h"
#include "store/model_file.h"

namespace eigenwatch {

// A model that is ready for scoring, with the file's text from which its hash comes. Cheap to copy.
struct LoadedModel {
  std::shared_ptr<const PreparedModel> prepared;
  std::shared_ptr<const StoredModel> stored;

  LoadedModel() = default;
  explicit LoadedModel(StoredModel source);

  explicit operator bool() const { return prepared != nullptr; }
  [[nodiscard]] const Model& model() const { return *prepared->model; }
};

// Loads each model file once, however many assets name it.
class ModelCache {
 public:
  // Throws a NewerFormat, or an Error if the file cannot be read or used. Both name the asset's config key.
  const LoadedModel& load(const std::string& asset, const Path& file);

 private:
  struct Entry {
    LoadedModel model;
    std::string failure;
  };

  std::map<Path, Entry> entries_;
};

}  // namespace eigenwatch
