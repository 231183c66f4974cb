#pragma once

#include <array>
#include <string_view>

#include "core/enum_names.h"

namespace eigenwatch {

// How readings that come faster than a model's period become one sample.
enum class Resampling { kMean, kLast };
template <>
inline constexpr auto kNames<Resampling> = std::to_array<std::string_view>({"mean", "last"});

}  // namespace eigenwatch
