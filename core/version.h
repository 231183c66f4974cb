#pragma once

#include <string_view>

namespace eigenwatch {

constexpr std::string_view kVersion = "0.4.0";

}  // namespace eigenwatch
