#include "ingest/decode/line_protocol_decoder.h"

#include <algorithm>

#include "core/size_limits.h"
#include "ingest/value.h"
#include "io/timestamp.h"
#include "io/user_text.h"

namespace eigenwatch {
namespace {

// Removes and returns the text up to a separator that is neither escaped nor in a quoted value.
std::string_view take_until(char separator, std::string_view& text) {
  std::size_t end = 0;
  for (bool is_quoted = false; end < text.size() && (is_quoted || text[end] != separator); ++end) {
    if (text[end] == '\\') {
      ++end;
    } else if (text[end] == '"') {
      is_quoted = !is_quoted && end > 0 && text[end - 1] == '=';
    }
  }
  const std::string_view part = text.substr(0, end);
  text.remove_prefix(std::min(end + 1, text.size()));
  return part;
}

std::string_view unquoted(std::string_view text) {
  return text.size() >= 2 && text.front() == '"' ? text.substr(1, text.size() - 2) : text;
}

double field_value(std::string_view text) {
  if (is_one_of(text, {"t", "f"})) return is_one_of(text, {"t"}) ? 1 : 0;
  if (text.ends_with('i') || text.ends_with('u')) text.remove_suffix(1);
  return parse_value(unquoted(text)).value_or(kNoValue);
}

}  // namespace

std::string_view LineProtocolDecoder::unescaped(std::string_view name) {
  if (name.find('\\') == std::string_view::npos) return name;
  std::string plain;
  for (std::size_t at = 0; at < name.size(); ++at) {
    if (name[at] == '\\' && name.substr(at + 1, 1).find_first_of(" ,=") == 0) ++at;
    plain += name[at];
  }
  return message_.keep(std::move(plain));
}

void LineProtocolDecoder::read_line(std::string_view line) {
  std::string_view series = take_until(' ', line);
  std::string_view fields = take_until(' ', line);
  ReadingGroup group{.asset = unescaped(take_until(',', series)), .first = message_.readings.size()};
  if (!line.empty()) group.time = parse_time(trim(line));
  if (fields.find('=') == std::string_view::npos || (!line.empty() && !group.time)) {
    message_.reject(fields.find('=') == std::string_view::npos ? Rejection::kBadShape : Rejection::kBadTime);
    return;
  }
  bool is_good = true;
  while (!fields.empty()) {
    std::string_view value = take_until(',', fields);
    const std::string_view tag = unescaped(take_until('=', value));
    if (tag == "Quality") {
      is_good = is_good_quality(unquoted(value), codes_);
    } else {
      message_.readings.push_back({tag, field_value(value)});
    }
  }
  group.count = message_.readings.size() - group.first;
  for (std::size_t i = group.first; !is_good && i < message_.readings.size(); ++i)
    message_.readings[i].value = kBadQuality;
  if (group.count > 0) message_.groups.push_back(group);
}

Message& LineProtocolDecoder::decode(std::string_view payload, std::string_view /*topic*/) {
  message_.clear();
  if (payload.size() > kMaxMessageBytes) return message_.reject(Rejection::kTooLarge);
  while (!payload.empty()) {
    const std::string_view line = trim(take_until('\n', payload));
    if (!line.empty() && !line.starts_with('#')) read_line(line);
  }
  return message_;
}

}  // namespace eigenwatch
