#include "ingest/value.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <string>

#include "io/user_text.h"

namespace eigenwatch {
namespace {

constexpr std::size_t kLongestNumber = 400;

std::optional<double> parse_plain(std::string_view text, char decimal) {
  double value = 0;
  const auto [end, error] = fast_float::from_chars_advanced(
      text.begin(), text.end(), value, fast_float::parse_options(fast_float::general, decimal));
  return end == text.end() && error != std::errc::invalid_argument ? std::optional(value) : std::nullopt;
}

// Normalizes a number: an ASCII minus, no plus, and an apostrophe for each kind of space between digits.
std::string tidied(std::string_view text) {
  std::string tidy(text.substr(text.starts_with('+') ? 1 : 0));
  for (const auto& [from, to] : {std::pair<std::string_view, std::string_view>{"\u2212", "-"},
                                 {"\u00a0", "'"},
                                 {"\u202f", "'"},
                                 {"\u2019", "'"},
                                 {" ", "'"}}) {
    for (std::size_t at = tidy.find(from); at != std::string::npos; at = tidy.find(from, at))
      tidy.replace(at, from.size(), to);
  }
  return tidy;
}

// Reads digits in groups of three before the decimal mark.
std::optional<double> parse_grouped(std::string text, char decimal) {
  const std::size_t start = text.starts_with('-') ? 1 : 0;
  const std::size_t end = std::min(text.find(decimal), text.size());
  if (end < start + 5 || text[start] == '0') return std::nullopt;
  const char mark = text[end - 4];
  if (mark != '\'' && mark != (decimal == '.' ? ',' : '.')) return std::nullopt;
  for (std::size_t at = start; at < end; ++at) {
    const bool between_groups = (end - at) % 4 == 0 && at > start;
    if (between_groups ? text[at] != mark : !is_digit(text[at])) return std::nullopt;
  }
  if (text.find(mark, end) != std::string::npos) return std::nullopt;
  std::erase(text, mark);
  return parse_plain(text, decimal);
}

std::optional<double> parse_number(const std::string& tidy, char decimal) {
  const std::optional<double> plain = parse_plain(tidy, decimal);
  return plain ? plain : parse_grouped(tidy, decimal);
}

}  // namespace

std::optional<double> parse_value(std::string_view text, char decimal) {
  if (text.empty() || text.size() > kLongestNumber) return std::nullopt;
  if (const std::optional<double> plain = parse_plain(text, decimal)) return plain;
  if (is_letter(text.front())) {
    if (is_one_of(text, {"true", "on", "yes", "open", "running", "wahr", "vrai"})) return 1;
    if (is_one_of(text, {"false", "off", "no", "closed", "stopped", "falsch", "faux"})) return 0;
    return std::nullopt;
  }
  const std::string tidy = tidied(text);
  const std::optional<double> value = parse_number(tidy, decimal);
  return value ? value : parse_number(tidy, decimal == '.' ? ',' : '.');
}

char proven_decimal_mark(std::string_view text) {
  if (text.size() > kLongestNumber) return 0;
  const std::string tidy = tidied(text);
  const bool by_point = parse_number(tidy, '.').has_value();
  const bool by_comma = parse_number(tidy, ',').has_value();
  return by_point == by_comma ? '\0' : by_point ? '.' : ',';
}

bool is_missing_marker(std::string_view text) {
  return text.starts_with('#') || is_one_of(text.substr(0, 3), {"bad", "err"}) ||
         is_one_of(text, {"", "-", "--", "---", "?", "na", "n/a", "nan", "null", "none", "no data",
                          "i/o timeout", "scan timeout"});
}

}  // namespace eigenwatch
