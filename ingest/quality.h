#pragma once

#include <optional>
#include <string_view>
#include <vector>

// Decides whether a reading's quality, as a word or a code, is good.
namespace eigenwatch {

enum class QualityStandard {
  kUnknown,     // the codes that are good in any common standard, where 0 is taken as bad
  kZeroIsGood,  // an error flag, or a status that may be OPC UA's
  kOpcUa,
  kOpcDa,
};

// Which codes are good. A list, if there is one, replaces the standard.
struct QualityCodes {
  QualityStandard standard = QualityStandard::kUnknown;
  std::vector<double> good;

  bool operator==(const QualityCodes&) const = default;
};

// Whether this is a word such as Good, Bad or Uncertain.
bool is_quality_word(std::string_view text);

// A code in decimal or hexadecimal, or a boolean.
std::optional<double> parse_quality_code(std::string_view text);

bool is_good_quality(double code, const QualityCodes& codes = {});
bool is_good_quality(std::string_view text, const QualityCodes& codes = {});

}  // namespace eigenwatch
