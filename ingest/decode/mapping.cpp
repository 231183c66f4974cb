#include "ingest/decode/mapping.h"

#include <algorithm>

namespace eigenwatch {
namespace {

std::vector<FieldPointer> built_in_pointers() {
  using enum MessageField;
  using enum FieldPointer::Condition;
  std::vector<FieldPointer> all;
  int priority = 1;
  const auto add = [&](MessageField field, FieldPointer::Condition condition,
                       std::initializer_list<const char*> pointers, const QualityCodes& codes = {}) {
    for (const char* pointer : pointers) all.push_back({field, pointer, condition, priority, codes});
  };
  // Our own messages, Telegraf and Kepware.
  add(kAsset, kAlways, {"/asset"});
  add(kTime, kAlways, {"/time", "/timestamp", "/ts"});
  add(kTime, kInReading, {"/t"});
  add(kSequence, kAlways, {"/seq"});
  add(kTag, kAlways, {"/name", "/tag", "/sensor", "/id"});
  add(kValue, kAlways, {"/value"});
  add(kValue, kInReading, {"/v"});
  add(kQuality, kAlways, {"/quality", "/Quality"});
  add(kQuality, kInReading, {"/q"});
  add(kReadings, kAlways, {"/values", "/fields"});
  add(kReadings, kIfObject, {"/metrics"});

  priority = 0;
  // OPC UA PubSub, and the gateways that pass on its data values.
  add(kReadings, kIfList, {"/Messages"});
  add(kReadings, kIfObject, {"/Payload"});
  add(kTime, kIfTime, {"/Timestamp", "/SourceTimestamp", "/sourceTimestamp"});
  add(kTag, kIfText, {"/DisplayName"});
  add(kValue, kIfAlone, {"/Value"});
  add(kValue, kInReading, {"/Body"});
  add(kQuality, kAlways, {"/StatusCode", "/statusCode"}, {QualityStandard::kOpcUa});
  add(kQuality, kInReading, {"/Status"}, {QualityStandard::kOpcUa});
  // Siemens Industrial Edge.
  add(kReadings, kIfList, {"/vals", "/records"});
  add(kValue, kInReading, {"/val"});
  add(kQuality, kInReading, {"/qc"}, {.good = {2, 3}});
  // Neuron.
  add(kReadings, kIfList, {"/tags"});
  add(kErrors, kIfObject, {"/errors"});
  // Node-RED, ChirpStack, The Things Stack, HiveMQ Edge, Tasmota and the United Manufacturing Hub.
  add(kReadings, kIfObject, {"/payload", "/object", "/uplink_message/decoded_payload"});
  add(kTime, kIfTime, {"/received_at", "/Time", "/timestamp_ms"});
  add(kTag, kIfText, {"/tagName"});
  return all;
}

}  // namespace

std::vector<FieldPointer> Mapping::all_pointers() const {
  std::vector<FieldPointer> all = pointers;
  for (FieldPointer& own : all) own.priority = 2;
  for (FieldPointer& built_in : built_in_pointers()) {
    const auto turns_off = [&](const FieldPointer& own) {
      return own.field == built_in.field && own.pointer.empty();
    };
    if (std::ranges::none_of(pointers, turns_off)) all.push_back(std::move(built_in));
  }
  std::erase_if(all, [](const FieldPointer& one) { return one.pointer.empty(); });
  for (FieldPointer& one : all) one.codes = codes.value_or(one.codes);
  return all;
}

std::string_view take_level(std::string_view& path) {
  const std::string_view level = path.substr(0, path.find('/'));
  path.remove_prefix(std::min(level.size() + 1, path.size()));
  return level;
}

TopicParts match_topic(std::string_view pattern, std::string_view topic) {
  TopicParts parts;
  while (!pattern.empty() && pattern != "#") {
    if (topic.empty()) return {};
    if (pattern == "{tag}") return {parts.asset, topic};  // the last level takes all that is left
    const std::string_view wanted = take_level(pattern);
    const std::string_view level = take_level(topic);
    if (wanted == "{asset}") {
      parts.asset = level;
    } else if (wanted == "{tag}") {
      parts.tag = level;
    } else if (wanted != "+" && wanted != level) {
      return {};
    }
  }
  return topic.empty() || pattern == "#" ? parts : TopicParts();
}

}  // namespace eigenwatch
