#include "io/user_text.h"

#include <fmt/core.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

namespace eigenwatch {
namespace {

constexpr std::string_view kFormulaStarts = "=+-@\t\r";

// Calls `append(code point, result)` for each character. Invalid bytes come as U+FFFD.
template <typename Append>
std::string rewrite(std::string_view text, Append append) {
  const icu::UnicodeString source =
      icu::UnicodeString::fromUTF8({text.data(), static_cast<int>(text.size())});
  icu::UnicodeString result;
  for (int i = 0; i < source.length(); i = source.moveIndex32(i, 1)) append(source.char32At(i), result);
  std::string utf8;
  return result.toUTF8String(utf8);
}

}  // namespace

std::string folded(std::string_view name) {
  return rewrite(name, [](UChar32 c, icu::UnicodeString& result) {
    if (u_isUWhiteSpace(c) == 0) result.append(u_foldCase(c, U_FOLD_CASE_DEFAULT));
  });
}

std::string printable(std::string_view text, bool keep_layout) {
  return rewrite(text, [&](UChar32 c, icu::UnicodeString& result) {
    const bool control = u_charType(c) == U_CONTROL_CHAR || u_hasBinaryProperty(c, UCHAR_BIDI_CONTROL) != 0;
    if (control && !(keep_layout && (c == '\n' || c == '\t'))) {
      result.append(icu::UnicodeString::fromUTF8(fmt::format("\\u{:04x}", c)));
    } else {
      result.append(c);
    }
  });
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t kLongest = 60;
  return fmt::format("\"{}{}\"", printable(text.substr(0, kLongest)), text.size() > kLongest ? "…" : "");
}

std::string csv_field(std::string_view text) {
  std::string field = !text.empty() && kFormulaStarts.find(text.front()) != std::string_view::npos ? "'" : "";
  for (const char c : text) field.append(c == '"' ? 2 : 1, c);
  return text.find_first_of(",;\"\t\r\n") == std::string_view::npos ? field : '"' + field + '"';
}

std::string_view without_formula_guard(std::string_view text) {
  const bool guarded =
      text.size() > 1 && text[0] == '\'' && kFormulaStarts.find(text[1]) != std::string_view::npos;
  return text.substr(guarded ? 1 : 0);
}

}  // namespace eigenwatch
