#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string_view>

// Converts between enum values and the names that users see.
namespace eigenwatch {

// Specialised beside each enum that users see, with its values' names in order.
template <typename Enum>
inline constexpr auto kNames = nullptr;

template <typename Enum>
std::string_view name_of(Enum value) {
  return kNames<Enum>.at(static_cast<std::size_t>(value));
}

template <typename Enum>
std::optional<Enum> from_name(std::string_view name) {
  const auto found = std::ranges::find(kNames<Enum>, name);
  if (found == kNames<Enum>.end()) return std::nullopt;
  return static_cast<Enum>(found - kNames<Enum>.begin());
}

}  // namespace eigenwatch
