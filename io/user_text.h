#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>
#include <unordered_map>

// Matching, escaping and quoting text that comes from users.
namespace eigenwatch {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
inline bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }
inline char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

inline std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

// Whether `text` is one of these lower-case words, in any case.
inline bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(
      words, [&](std::string_view word) { return std::ranges::equal(text, word, {}, to_lower); });
}

// A name without its case and spacing, for matching it however it was typed.
std::string folded(std::string_view name);

// Makes user text safe for a terminal or a log: valid UTF-8, with control characters escaped. Line breaks and
// tabs are kept only if `keep_layout` is set.
std::string printable(std::string_view text, bool keep_layout = false);

// The start of a value, quoted for a message.
std::string excerpt(std::string_view text);

// Users' text as a CSV field that a spreadsheet will not take for a formula.
std::string csv_field(std::string_view text);

// Undoes csv_field's guard against formulas.
std::string_view without_formula_guard(std::string_view text);

struct StringHash {
  using is_transparent = void;
  std::size_t operator()(std::string_view text) const { return std::hash<std::string_view>()(text); }
};

// Looks up by string_view without a copy.
template <typename Value>
using StringMap = std::unordered_map<std::string, Value, StringHash, std::equal_to<>>;

}  // namespace eigenwatch
