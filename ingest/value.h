#pragma once

#include <optional>
#include <string_view>

// Parses readings and their quality, as history files and messages write them.
namespace eigenwatch {

// Parses a number, with or without grouped digits, or a boolean. `decimal` decides only ambiguous cases like
// 1,234.
std::optional<double> parse_value(std::string_view text, char decimal = '.');

// The decimal mark, '.' or ',', if the number can be read with only one of them. Otherwise 0.
char proven_decimal_mark(std::string_view text);

// Whether this is one of the usual words for "no reading", such as NaN, Bad or #VALUE!.
bool is_missing_marker(std::string_view text);

// What a quality of 0 or false means: bad in OPC DA and WinCC, good in OPC UA and for an error flag.
enum class Zero { kBad, kGood };

// Whether this is a word such as Good, Bad or Uncertain.
bool is_quality_word(std::string_view text);

bool is_good_quality(double code, Zero zero = Zero::kBad);
bool is_good_quality(std::string_view text, Zero zero = Zero::kBad);

}  // namespace eigenwatch
