#pragma once

#include "core/group/sketch.h"

namespace eigenwatch {

// How closely each two tags move together, from 0 for no more than by chance to 1. Symmetric, with a
// diagonal of 0.
struct Affinity {
  Eigen::MatrixXf whole;
  Eigen::MatrixXf own;  // without the causes that move much of the plant, such as the weather
};

Affinity affinity_of(const Sketch& sketch, Index tags, std::size_t threads);

// Fewer rows than this show no relation.
constexpr std::size_t kLeastRowsToGroup = 50;

}  // namespace eigenwatch
