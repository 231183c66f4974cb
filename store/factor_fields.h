#pragma once

#include "core/linalg/factor.h"
#include "core/size_limits.h"
#include "store/fields.h"

namespace eigenwatch::stored {

// The triangle's columns, each down to the diagonal.
void describe(auto& field, Factor& factor) {
  field("rows", factor.rows);
  field("origin", factor.origin);
  field("offset", factor.offset);
  std::vector<Vector> columns;
  for (Index c = 0; c < factor.columns(); ++c) columns.emplace_back(factor.root.col(c).head(c + 1));
  field("root", columns);
  if (!field.kReading) return;
  require(columns.size() <= kMaxSensors, "no wider than the limit");
  factor.root.setZero(std::ssize(columns), std::ssize(columns));
  for (Index c = 0; c < factor.columns(); ++c) {
    require(columns[c].size() == c + 1, "a triangle");
    factor.root.col(c).head(c + 1) = columns[c];
  }
}

}  // namespace eigenwatch::stored
