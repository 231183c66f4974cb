#include "ingest/history/json_lines_parser.h"

#include <fmt/core.h>

#include <algorithm>

#include "ingest/decode/json_decoder.h"
#include "ingest/history/csv.h"

namespace eigenwatch {
namespace {

void add_group(const Message& message, const ReadingGroup& group, const HistoryOptions& options,
               std::vector<std::size_t>& numbers, ParsedChunk& parsed) {
  const std::span<const TagReading> readings = message.readings_of(group);
  numbers.clear();
  for (const TagReading& reading : readings)
    numbers.push_back(parsed.tag_number(options.keeps_assets_apart ? group.asset : "", reading.tag));
  const auto [first, last] = std::ranges::minmax(numbers);
  const std::span<double> values = parsed.batch.add(*group.time, 0, first, last + 1 - first);
  for (std::size_t i = 0; i < readings.size(); ++i) values[numbers[i] - first] = readings[i].value;
}

}  // namespace

ParsedChunk parse_json_lines(std::string_view text, const HistoryOptions& options) {
  ParsedChunk parsed;
  JsonDecoder decoder;
  std::vector<std::size_t> numbers;
  for (; !text.empty(); ++parsed.lines) {
    const std::string_view line = trim(take_line(text, {.quoting = false}));
    if (line.empty() || is_json_comment(line)) continue;
    const Message& message = decoder.decode(line, "");
    if (!message.rejections.empty()) {
      parsed.issue(ParseIssue::kBad, fmt::format("the line is not a complete sensor message ({}): {}",
                                                 name_of(message.rejections.front()), excerpt(line)));
    }
    for (const ReadingGroup& group : message.groups) {
      if (!options.keeps_assets_apart && !parsed.is_wanted(group.asset, options.asset)) continue;
      if (group.time) {
        add_group(message, group, options, numbers, parsed);
      } else {
        parsed.issue(ParseIssue::kFatal,
                     "the message has no time, which every message in a history file needs");
      }
    }
  }
  return parsed;
}

}  // namespace eigenwatch
