#include "ingest/decode/input_decoder.h"

#include "io/user_text.h"

namespace eigenwatch {

MessageDecoder& InputDecoder::decoder_for(std::string_view payload, std::string_view topic) {
  const bool is_auto = mapping_.format == MessageFormat::kAuto;
  if (mapping_.format == MessageFormat::kSparkplug || (is_auto && topic.starts_with(kSparkplugNamespace)))
    return sparkplug_;
  // JSON that has an equals sign starts with a bracket or a quote.
  const bool is_line = is_auto && !payload.empty() &&
                       (is_letter(payload.front()) || is_digit(payload.front())) &&
                       payload.find('=', payload.find(' ')) != std::string_view::npos;
  if (mapping_.format == MessageFormat::kLineProtocol || is_line) return line_protocol_;
  return json_;
}

Message& InputDecoder::decode(std::string_view payload, std::string_view topic) {
  Message& message = decoder_for(payload, topic).decode(payload, topic);
  if (mapping_.topic.empty()) return message;
  for (ReadingGroup& group : message.groups) {
    const TopicParts parts = match_topic(mapping_.topic, group.topic.empty() ? topic : group.topic);
    if (!parts.asset.empty()) group.asset = parts.asset;
    if (parts.tag.empty() || !group.tag_is_topic) continue;
    message.readings[group.first].tag = parts.tag;
    group.tag_is_topic = false;
  }
  return message;
}

}  // namespace eigenwatch
