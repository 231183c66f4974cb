#include "ingest/quality.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>

#include "ingest/value.h"
#include "io/user_text.h"

namespace eigenwatch {
namespace {

bool is_good_in_opc_ua(std::uint32_t code) { return code >> 30 == 0; }

// The high byte is the vendor's. Good codes above 219 are not defined, and Ignition's 500 means stale.
bool is_good_in_opc_da(std::uint32_t code) {
  const std::uint32_t low = code & 0xff;
  return code <= 0xffff && low >= 192 && low < 220;
}

// A good OPC UA status that is no plausible OPC DA code: it has a sub-code, or the info bits of a data value.
bool is_plainly_good_in_opc_ua(std::uint32_t code) {
  return is_good_in_opc_ua(code) && (code > 0xffff || (code & 0xfc60) == 0x400);
}

}  // namespace

bool is_quality_word(std::string_view text) {
  if (text.empty() || parse_value(text)) return false;
  return is_good_quality(text) || is_one_of(text.substr(0, 3), {"bad"}) ||
         is_one_of(text.substr(0, 9), {"uncertain", "questiona", "invalid"});
}

std::optional<double> parse_quality_code(std::string_view text) {
  if (!is_one_of(text.substr(0, 2), {"0x"})) return parse_value(text);
  std::uint32_t code = 0;
  const auto [end, error] = std::from_chars(text.begin() + 2, text.end(), code, 16);
  return error == std::errc() && end == text.end() ? std::optional<double>(code) : std::nullopt;
}

bool is_good_quality(double code, const QualityCodes& codes) {
  if (!codes.good.empty()) return std::ranges::count(codes.good, code) > 0;
  // A negative code is one with its top bit set, written as a signed number.
  if (!(code >= 0 && code <= UINT32_MAX) || code != std::floor(code)) return false;
  const auto bits = static_cast<std::uint32_t>(code);
  switch (codes.standard) {
    case QualityStandard::kOpcUa:
      return is_good_in_opc_ua(bits);
    case QualityStandard::kOpcDa:
      return is_good_in_opc_da(bits);
    case QualityStandard::kZeroIsGood:
      return bits == 0 || is_plainly_good_in_opc_ua(bits);
    case QualityStandard::kUnknown:
      break;
  }
  return bits == 1 || bits == 100 || is_good_in_opc_da(bits) || is_plainly_good_in_opc_ua(bits);
}

bool is_good_quality(std::string_view text, const QualityCodes& codes) {
  if (text.empty() || is_one_of(text.substr(0, 4), {"good"}) || is_one_of(text.substr(0, 2), {"ok"}))
    return true;
  if (const std::optional<double> code = parse_quality_code(text)) return is_good_quality(*code, codes);
  return is_one_of(text, {"g", "valid", "normal", "gut", "the operation succeeded. statusgood (0x0)"});
}

}  // namespace eigenwatch
