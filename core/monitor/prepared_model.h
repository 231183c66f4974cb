#pragma once

#include <memory>
#include <vector>

#include "core/model/model.h"

namespace eigenwatch {

struct PreparedMode;

// A model with everything precomputed that scoring needs. Immutable, so assets and threads can share one.
struct PreparedModel {
  // Throws an Error if there is no model, or it has no modes.
  explicit PreparedModel(std::shared_ptr<const Model> source);

  std::shared_ptr<const Model> model;
  std::vector<std::shared_ptr<const PreparedMode>> modes;

  [[nodiscard]] std::size_t size() const { return model->sensors.size(); }
};

}  // namespace eigenwatch
