#pragma once

#include "core/model/model.h"

namespace eigenwatch {

// What moved only once or twice in training will move further than it did. This is the variance that the
// sample score allows each sensor for that, in its unit squared. `rows` are complete.
Vector drift_allowance(const Rows& rows, const Vector& unit);

}  // namespace eigenwatch
