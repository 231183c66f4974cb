#pragma once

#include "core/group/sketch.h"

namespace eigenwatch {

// How closely each pair of tags moves together, from 0 (no more than by chance) to 1. The matrices are
// symmetric, with a diagonal of 0.
struct Affinity {
  Eigen::MatrixXf whole;
  Eigen::MatrixXf own;  // without the causes that move much of the plant, such as the weather
};

Affinity affinity_of(const Sketch& sketch, Index tags, std::size_t threads);

// Fewer rows than this cannot show a relation.
constexpr std::size_t kLeastRowsToGroup = 50;

}  // namespace eigenwatch
