#pragma once

#include <hwy/targets.h>

#include <algorithm>
#include <iterator>

// Chooses vector instructions at run time.
namespace eigenwatch {

inline const hwy::ChosenTarget& chosen_target = hwy::GetChosenTarget();

}  // namespace eigenwatch

// Like HWY_DYNAMIC_DISPATCH, but without its call into Highway's shared library, which costs as much as a
// small kernel.
#define EIGENWATCH_DISPATCH(name) \
  HWY_DISPATCH_TABLE(name)[std::min(chosen_target.GetIndex(), std::size(HWY_DISPATCH_TABLE(name)) - 1)]
