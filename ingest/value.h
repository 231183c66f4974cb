#pragma once

#include <optional>
#include <string_view>

// Parses readings, as history files and messages write them.
namespace eigenwatch {

// Parses a number, with or without grouped digits, or a boolean. `decimal` decides only ambiguous cases like
// 1,234.
std::optional<double> parse_value(std::string_view text, char decimal = '.');

// The decimal mark, '.' or ',', if the number can be read with only one of them. Otherwise 0.
char proven_decimal_mark(std::string_view text);

// Whether this is one of the usual words for "no reading", such as NaN, Bad or #VALUE!.
bool is_missing_marker(std::string_view text);

}  // namespace eigenwatch
