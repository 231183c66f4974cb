#pragma once

#include <array>
#include <string_view>

#include "core/enum_names.h"

namespace eigenwatch {

// The kinds of sensor fault.
enum class Fault { kBias, kDrift, kStuck, kNoise, kSpike, kRange, kMissing };
template <>
inline constexpr auto kNames<Fault> = std::to_array<std::string_view>({"bias", "drift", "stuck", "noise",
                                                                       "spike", "range", "missing"});

constexpr bool is_offset(Fault fault) { return fault == Fault::kBias || fault == Fault::kDrift; }

}  // namespace eigenwatch
