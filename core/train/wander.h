#pragma once

#include "core/model/matrix.h"

namespace eigenwatch {

// For each sensor, the variance (in its unit squared) of the drift that these rows are too few to rule
// out. What moved only once or twice in training will move further than it did. `rows` are complete.
Vector wander_of(const Rows& rows, const Vector& unit);

}  // namespace eigenwatch
