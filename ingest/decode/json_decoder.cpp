#include "ingest/decode/json_decoder.h"

#include <simdjson.h>

#include <cmath>
#include <string>

#include "core/reading.h"
#include "core/size_limits.h"
#include "ingest/value.h"
#include "io/timestamp.h"
#include "io/timestamp_cache.h"
#include "io/user_text.h"

namespace eigenwatch {
namespace {

namespace dom = simdjson::dom;

// Python writes NaN and Infinity bare, which is not JSON. Returns the text with null for each.
std::string without_bare_words(std::string_view text) {
  std::string result;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = text.substr(at);
    const std::size_t length = rest.starts_with("NaN")         ? 3
                               : rest.starts_with("Infinity")  ? 8
                               : rest.starts_with("-Infinity") ? 9
                                                               : 0;
    if (!in_string && length > 0) {
      result += "null";
      at += length - 1;
      continue;
    }
    result += text[at];
    if (text[at] == '"') in_string = !in_string;
    if (in_string && text[at] == '\\' && at + 1 < text.size()) result += text[++at];
  }
  return result;
}

std::string_view text_of(dom::element element) {
  return element.is_string() ? element.get_string().value_unsafe() : "";
}

double number_of(dom::element element) {
  if (double value = 0; element.get(value) == simdjson::SUCCESS) return value;
  if (element.is_bool()) return element.get_bool().value_unsafe() ? 1 : 0;
  return parse_value(trim(text_of(element))).value_or(kNoValue);
}

bool is_good(dom::element quality) {
  if (quality.is_string()) return is_good_quality(trim(text_of(quality)));
  return quality.is_null() || is_good_quality(number_of(quality));
}

std::optional<Time> time_of(dom::element element, MinuteCache& minute) {
  if (element.is_string()) {
    const std::string_view text = text_of(element);
    if (Time recalled; minute.recall(text, recalled)) return recalled;
    const std::optional<Time> time = parse_time(text);
    if (time) minute.remember(text, *time);
    return time;
  }
  double count = 0;
  if (element.get(count) != simdjson::SUCCESS) return std::nullopt;
  const Duration unit = epoch_unit(count);
  if (!(std::abs(count) * static_cast<double>(unit.count()) < 8.8e18)) return std::nullopt;
  if (std::int64_t whole = 0; element.get(whole) == simdjson::SUCCESS) return Time(whole * unit);
  // A double of seconds since 1970 is good to a microsecond, and no finer.
  return Time(std::chrono::microseconds(std::llround(count * static_cast<double>(unit.count()) / 1000)));
}

// The members of a message that are not readings, under any of the names that gateways give them.
struct Envelope {
  std::optional<dom::element> asset, name, time, sequence, values, value, quality, batch;

  // Returns whether the member is one of these. Short names count only inside a list of values, for
  // elsewhere "t" or "q" may be a sensor.
  bool take(std::string_view key, dom::element member, bool short_names) {
    std::optional<dom::element>* place = nullptr;
    if (key == "asset") {
      place = &asset;
    } else if (key == "time" || key == "timestamp" || key == "ts" || (short_names && key == "t")) {
      place = &time;
    } else if (key == "values" || key == "fields") {
      place = &values;
    } else if (key == "seq") {
      place = &sequence;
    } else if (key == "value" || (short_names && key == "v")) {
      place = &value;
    } else if (key == "quality" || key == "Quality" || (short_names && key == "q")) {
      place = &quality;
    } else if (key == "name" || key == "tag" || key == "sensor" || key == "id") {
      place = &name;
    } else if (key == "metrics") {
      place = &batch;
    }
    if (place != nullptr) *place = member;
    return place != nullptr;
  }

  Envelope(dom::object object, bool short_names) {
    for (const auto [key, member] : object) take(key, member, short_names);
  }
};

}  // namespace

class JsonDecoder::Reader {
 public:
  Reader() {
    if (parser_.allocate(4096, kMaxJsonDepth + 1) != simdjson::SUCCESS) throw std::bad_alloc();
  }

  const Message& decode(std::string_view payload, std::string_view topic) {
    message_.groups.clear();
    message_.readings.clear();
    message_.rejections.clear();
    topic_ = topic;
    if (payload.size() > kMaxMessageBytes) return reject(Rejection::kTooLarge);
    dom::element root;
    simdjson::error_code error = parse(payload, root);
    if (error == simdjson::DEPTH_ERROR) return reject(Rejection::kTooDeep);
    if (error != simdjson::SUCCESS && (payload.find("NaN") != std::string_view::npos ||
                                       payload.find("Infinity") != std::string_view::npos)) {
      error = parse(without_bare_words(payload), root);
    }
    if (error == simdjson::SUCCESS) {
      read(root, true);
    } else if (const auto bare = parse_value(trim(payload));
               !topic.empty() && (bare || is_missing_marker(trim(payload)))) {
      add_single({.tag_is_topic = true}, topic_, bare.value_or(kNoValue));
    } else {
      reject(Rejection::kInvalidJson);
    }
    return message_;
  }

 private:
  simdjson::error_code parse(std::string_view text, dom::element& root) {
    if (padded_.size() < text.size() + simdjson::SIMDJSON_PADDING)
      padded_.resize(text.size() + simdjson::SIMDJSON_PADDING);
    std::ranges::copy(text, padded_.begin());
    return parser_.parse(padded_.data(), text.size(), false).get(root);
  }

  const Message& reject(Rejection reason) {
    message_.rejections.push_back(reason);
    return message_;
  }

  void read(dom::element element, bool outermost) {
    if (element.is_object()) {
      read_object(element.get_object().value_unsafe(), outermost);
    } else if (element.is_array() && outermost) {
      const dom::array items = element.get_array().value_unsafe();
      for (const dom::element item : items) read(item, false);
    } else if (outermost && !topic_.empty()) {
      add_single({.tag_is_topic = true}, topic_, number_of(element));
    } else {
      reject(Rejection::kBadShape);
    }
  }

  bool stamp(const Envelope& envelope, ReadingGroup& group) {
    if (!envelope.time || envelope.time->is_null()) return true;
    group.time = time_of(*envelope.time, minute_);
    if (!group.time) reject(Rejection::kBadTime);
    return group.time.has_value();
  }

  void read_object(dom::object object, bool outermost) {
    const Envelope envelope(object, false);
    if (envelope.batch && envelope.batch->is_array() && outermost) return read(*envelope.batch, true);
    ReadingGroup group;
    if (envelope.asset && text_of(*envelope.asset).empty()) {
      reject(Rejection::kBadShape);
      return;
    }
    if (!stamp(envelope, group)) return;
    if (envelope.asset) group.asset = text_of(*envelope.asset);
    if (std::uint64_t number = 0; envelope.sequence && envelope.sequence->get(number) == simdjson::SUCCESS)
      group.sequence = number;

    if (!envelope.values && envelope.value) {
      read_item(object, group);
    } else if (!envelope.values) {
      read_members(object, envelope, true, group);
    } else if (envelope.values->is_object()) {
      if (!envelope.asset && envelope.name) group.asset = text_of(*envelope.name);
      read_members(envelope.values->get_object().value_unsafe(), envelope, false, group);
    } else if (envelope.values->is_array()) {
      const dom::array items = envelope.values->get_array().value_unsafe();
      for (const dom::element item : items) {
        if (item.is_object()) {
          read_item(item.get_object().value_unsafe(), group);
        } else {
          reject(Rejection::kBadShape);
        }
        group.sequence.reset();
      }
    } else {
      reject(Rejection::kBadShape);
    }
  }

  static double reading_of(const Envelope& item) {
    return item.value && (!item.quality || is_good(*item.quality)) ? number_of(*item.value) : kNoValue;
  }

  // One reading with its own name, and perhaps its own time and quality.
  void read_item(dom::object object, ReadingGroup group) {
    const Envelope item(object, true);
    if (!stamp(item, group)) return;
    group.tag_is_topic = !item.name;
    const std::string_view tag = item.name ? text_of(*item.name) : topic_;
    if (tag.empty()) {
      reject(Rejection::kBadShape);
      return;
    }
    add_single(group, tag, reading_of(item));
  }

  void add_single(ReadingGroup group, std::string_view tag, double value) {
    group.first = message_.readings.size();
    group.count = 1;
    message_.readings.push_back({tag, value});
    ReadingGroup* last = message_.groups.empty() ? nullptr : &message_.groups.back();
    const bool joins = last != nullptr && last->time == group.time && last->asset == group.asset &&
                       !group.sequence && !last->tag_is_topic && !group.tag_is_topic && group.time &&
                       message_.readings[last->first].tag != tag;
    if (joins) {
      ++last->count;
    } else {
      message_.groups.push_back(group);
    }
  }

  // Reads an object with a member for each sensor. A `flat` object also contains the envelope's members.
  void read_members(dom::object object, Envelope envelope, bool flat, ReadingGroup group) {
    std::vector<TagReading>& readings = message_.readings;
    group.first = readings.size();
    for (const auto [key, member] : object) {
      if (flat && envelope.take(key, member, false)) continue;
      if (double value = 0; member.get(value) == simdjson::SUCCESS) {
        readings.emplace_back() = {key, value};  // in place: a copy would wait for the stores that made it
      } else if (key == "Quality") {             // Telegraf's OPC UA input puts it among the fields
        envelope.quality = member;
      } else {
        readings.push_back({key, member.is_object() ? reading_of({member.get_object().value_unsafe(), true})
                                                    : number_of(member)});
      }
    }
    group.count = readings.size() - group.first;
    for (std::size_t i = group.first; i < readings.size() && envelope.quality; ++i) {
      dom::element quality = *envelope.quality;
      if (quality.is_object() && envelope.quality->at_key(readings[i].tag).get(quality) != simdjson::SUCCESS)
        continue;
      if (!is_good(quality)) readings[i].value = kNoValue;
    }
    if (group.count == 0) {
      reject(Rejection::kBadShape);
    } else {
      message_.groups.push_back(group);
    }
  }

  dom::parser parser_;
  std::vector<char> padded_;
  std::string_view topic_;
  MinuteCache minute_;
  Message message_;
};

JsonDecoder::JsonDecoder() : reader_(std::make_unique<Reader>()) {}
JsonDecoder::~JsonDecoder() = default;

const Message& JsonDecoder::decode(std::string_view payload, std::string_view topic) {
  return reader_->decode(payload, topic);
}

}  // namespace eigenwatch
