#pragma once

#include <hwy/targets.h>

#include <algorithm>
#include <iterator>

namespace eigenwatch {

inline const hwy::ChosenTarget& chosen_target = hwy::GetChosenTarget();

}  // namespace eigenwatch

// As HWY_DYNAMIC_DISPATCH, which asks Highway's shared library each time, at the cost of a small kernel.
#define EIGENWATCH_DISPATCH(name) \
  HWY_DISPATCH_TABLE(name)[std::min(chosen_target.GetIndex(), std::size(HWY_DISPATCH_TABLE(name)) - 1)]
