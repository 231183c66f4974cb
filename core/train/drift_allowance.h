#pragma once

#include "core/model/model.h"

namespace eigenwatch {

// The extra variance that the sample score allows each sensor, in its unit squared, because a sensor that
// moved only once or twice in training will move further than it did. `rows` are complete.
Vector drift_allowance(const Rows& rows, const Vector& unit);

}  // namespace eigenwatch
