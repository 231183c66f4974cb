#pragma once

#include "core/model/model.h"

namespace eigenwatch {

// What moved only once or twice in training will move further than it did. `rows` are complete.
Wander wander_of(const Rows& rows, const Vector& unit);

Wander blend_wander(const Wander& old, const Wander& fresh, double old_share);

}  // namespace eigenwatch
