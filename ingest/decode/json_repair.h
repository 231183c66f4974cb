#pragma once

#include <string>
#include <string_view>

namespace eigenwatch {

// Rewrites the numbers for which a JSON parser would refuse a whole message. A bare NaN or Infinity, as
// Python writes them, and a number beyond a double become null. An integer beyond 64 bits becomes a double.
std::string repair_numbers(std::string_view json);

}  // namespace eigenwatch
