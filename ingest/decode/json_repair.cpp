#include "ingest/decode/json_repair.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>

#include "ingest/value.h"
#include "io/user_text.h"

namespace eigenwatch {
namespace {

void append_repaired(std::string_view token, std::string& out) {
  const std::string_view digits = token.substr(token.starts_with('-') ? 1 : 0);
  const bool is_number = !digits.empty() && is_digit(digits.front());
  if (digits == "NaN" || digits == "Infinity" ||
      (is_number && !std::isfinite(parse_value(token).value_or(HUGE_VAL)))) {
    out += "null";
    return;
  }
  out += token;
  std::int64_t whole = 0;
  if (std::ranges::all_of(digits, is_digit) &&
      std::from_chars(token.begin(), token.end(), whole).ec == std::errc::result_out_of_range)
    out += ".0";
}

}  // namespace

std::string repair_numbers(std::string_view json) {
  std::string result;
  while (!json.empty()) {
    std::size_t length = 1;
    if (json.front() == '"') {
      while (length < json.size() && json[length] != '"') length += json[length] == '\\' ? 2 : 1;
      result += json.substr(0, ++length);
    } else {
      length = std::max<std::size_t>(1, json.find_first_of("\"{}[],: \t\r\n"));
      append_repaired(json.substr(0, length), result);
    }
    json.remove_prefix(std::min(length, json.size()));
  }
  return result;
}

}  // namespace eigenwatch
