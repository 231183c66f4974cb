#include "ingest/decode/json_decoder.h"

#include <string>

#include "core/size_limits.h"
#include "ingest/decode/json_fields.h"
#include "ingest/decode/json_repair.h"
#include "ingest/value.h"
#include "io/user_text.h"

namespace eigenwatch {
namespace {

namespace dom = simdjson::dom;

std::string_view text_of(dom::element element) {
  return element.is_string() ? element.get_string().value_unsafe() : "";
}

double number_of(dom::element element) {
  if (double value = 0; element.get(value) == simdjson::SUCCESS) return value;
  if (element.is_bool()) return element.get_bool().value_unsafe() ? 1 : 0;
  return parse_value(trim(text_of(element))).value_or(kNoValue);
}

// An object is either a quality for each tag, or an OPC UA status code.
double apply_quality(double value, std::string_view tag, const JsonFields::Found& found) {
  dom::element quality = found.element;
  if (quality.is_object()) {
    const auto is_found = [&](std::string_view key) {
      return found.element.at_key(key).get(quality) == simdjson::SUCCESS;
    };
    if (!is_found(tag) && !is_found("Code") && !is_found("value") && !is_found("Symbol")) return value;
  }
  if (quality.is_null()) return value;
  if (quality.is_bool()) return quality.get_bool().value_unsafe() ? value : kBadQuality;
  const std::string_view text = trim(text_of(quality));
  const QualityCodes& codes = found.by->codes;
  if (quality.is_string() ? is_good_quality(text, codes) : is_good_quality(number_of(quality), codes))
    return value;
  return codes == QualityCodes() && (text == "0" || (quality.is_number() && number_of(quality) == 0))
             ? kAmbiguousQuality
             : kBadQuality;
}

}  // namespace

class JsonDecoder::Reader {
 public:
  explicit Reader(const Mapping& mapping) : finder_(mapping) {
    if (parser_.allocate(4096, kMaxJsonDepth + 1) != simdjson::SUCCESS) throw std::bad_alloc();
  }

  Message& decode(std::string_view payload, std::string_view topic) {
    message_.clear();
    topic_ = topic;
    ungrouped_ = 0;
    sequence_.reset();
    if (payload.size() > kMaxMessageBytes) return message_.reject(Rejection::kTooLarge);
    dom::element root;
    simdjson::error_code error = parse(payload, root);
    if (error == simdjson::DEPTH_ERROR) return message_.reject(Rejection::kTooDeep);
    if (error != simdjson::SUCCESS) error = parse(repair_numbers(payload), root);
    if (error != simdjson::SUCCESS) {
      const std::optional<double> bare = parse_value(trim(payload));
      if (topic.empty() || !(bare || is_missing_marker(trim(payload))))
        return message_.reject(Rejection::kInvalidJson);
      add_single({}, bare.value_or(kNoValue));
    } else if (root.is_object()) {
      read_object(root.get_object().value_unsafe(), {}, false);
    } else if (root.is_array()) {
      read_list(root.get_array().value_unsafe(), {}, false);
    } else {
      add_single({}, number_of(root));
    }
    return message_;
  }

 private:
  using enum MessageField;

  // What an object inherits from those that enclose it.
  struct Context {
    std::string_view asset;
    std::optional<Time> time;
    std::optional<std::string_view> tag;
    JsonFields::Found quality;
  };

  simdjson::error_code parse(std::string_view text, dom::element& root) {
    if (padded_.size() < text.size() + simdjson::SIMDJSON_PADDING)
      padded_.resize(text.size() + simdjson::SIMDJSON_PADDING);
    std::ranges::copy(text, padded_.begin());
    return parser_.parse(padded_.data(), text.size(), false).get(root);
  }

  double with_quality(double value, std::string_view tag, const JsonFields::Found& quality) {
    value = apply_quality(value, tag, quality);
    message_.has_ambiguous_quality |= has_same_bits(value, kAmbiguousQuality);
    return value;
  }

  // A name may be a number, as the ids of some gateways are.
  std::string_view name_in(dom::element element) {
    std::int64_t number = 0;
    return element.get(number) == simdjson::SUCCESS ? message_.keep(std::to_string(number))
                                                    : text_of(element);
  }

  // Returns false if the object is rejected.
  bool inherit(const JsonFields& fields, Context& context) {
    if (fields[kAsset]) context.asset = name_in(fields[kAsset].element);
    if (fields[kAsset] && context.asset.empty()) {
      message_.reject(Rejection::kBadShape);
      return false;
    }
    if (fields[kTime] && !fields[kTime].element.is_null()) {
      context.time = finder_.time_of(fields[kTime].element);
      if (!context.time) {
        message_.reject(Rejection::kBadTime);
        return false;
      }
    }
    if (std::uint64_t number = 0;
        fields[kSequence] && fields[kSequence].element.get(number) == simdjson::SUCCESS)
      sequence_ = number;
    if (fields[kQuality]) context.quality = fields[kQuality];
    return true;
  }

  void read_list(dom::array items, const Context& context, bool are_readings) {
    for (const dom::element item : items) {
      if (item.is_object()) {
        read_object(item.get_object().value_unsafe(), context, are_readings);
      } else {
        message_.reject(Rejection::kBadShape);
      }
      sequence_.reset();
    }
  }

  void read_object(dom::object object, Context context, bool is_reading) {
    const JsonFields fields = finder_.find(object, is_reading);
    if (!inherit(fields, context)) return;
    const JsonFields::Found& readings = fields[kReadings];
    if (readings && readings.element.is_array())
      return read_list(readings.element.get_array().value_unsafe(), context, true);
    if (!readings && (fields[kValue] || (is_reading && (fields[kTag] || context.tag))))
      return read_single(fields, context);

    const std::size_t before = message_.readings.size();
    if (!readings) {
      read_members(object, &fields, "", context);
    } else if (readings.element.is_object()) {
      // Telegraf's name is that of the asset.
      if (!fields[kAsset] && fields[kTag]) context.asset = text_of(fields[kTag].element);
      read_members(readings.element.get_object().value_unsafe(), nullptr, "", context);
    }
    if (dom::object errors; fields[kErrors] && fields[kErrors].element.get(errors) == simdjson::SUCCESS) {
      for (const auto [tag, code] : errors) message_.readings.push_back({tag, kBadQuality});
    }
    close_group(context);
    if (message_.readings.size() == before) message_.reject(Rejection::kBadShape);
  }

  // One reading. Its value may be wrapped in a further object, as an OPC UA data value is.
  void read_single(const JsonFields& fields, Context context) {
    if (fields[kTag] && !context.tag) context.tag = name_in(fields[kTag].element);
    if (!fields[kValue] || !fields[kValue].element.is_object())
      return add_single(context, fields[kValue] ? number_of(fields[kValue].element) : kNoValue);
    const JsonFields inner = finder_.find(fields[kValue].element.get_object().value_unsafe(), true);
    if (inherit(inner, context)) read_single(inner, context);
  }

  void add_single(const Context& context, double value) {
    const std::string_view tag = context.tag.value_or(topic_);
    if (tag.empty()) {
      message_.reject(Rejection::kBadShape);
      return;
    }
    message_.add({.asset = context.asset,
                  .time = context.time,
                  .sequence = std::exchange(sequence_, std::nullopt),
                  .tag_is_topic = !context.tag},
                 {tag, context.quality ? with_quality(value, tag, context.quality) : value});
    ungrouped_ = message_.readings.size();
  }

  // Makes one group of the readings that read_members() has added.
  void close_group(const Context& context) {
    const std::size_t first = std::exchange(ungrouped_, message_.readings.size());
    if (first == ungrouped_) return;
    for (std::size_t i = first; context.quality && i < ungrouped_; ++i) {
      TagReading& reading = message_.readings[i];
      reading.value = with_quality(reading.value, reading.tag, context.quality);
    }
    message_.groups.push_back({.asset = context.asset,
                               .time = context.time,
                               .sequence = std::exchange(sequence_, std::nullopt),
                               .first = first,
                               .count = ungrouped_ - first});
  }

  // Reads an object with a member for each tag. If it has `fields` too, those members are skipped.
  void read_members(dom::object object, const JsonFields* fields, std::string_view path, Context& context) {
    bool has_found_quality = false;  // finding it reads the whole object, which may repeat the key
    for (const auto [key, member] : object) {
      if (fields != nullptr && finder_.is_field(key, member, *fields)) continue;
      if (path.size() + key.size() >= kMaxNameBytes && !path.empty()) continue;
      const std::string_view tag =
          path.empty() ? key : message_.keep(std::string(path).append(".").append(key));
      if (double value = 0; member.get(value) == simdjson::SUCCESS) {
        // In place: a copy would wait for the stores that made it.
        message_.readings.emplace_back() = {tag, value};
      } else if (key == "Quality" && path.empty()) {  // Telegraf's OPC UA input puts it among the fields
        if (!std::exchange(has_found_quality, true)) context.quality = finder_.find(object, false)[kQuality];
      } else if (member.is_object()) {
        read_nested(member.get_object().value_unsafe(), tag, context);
      } else if (is_list_of_messages(member)) {  // as a ThingsBoard gateway lists them under each device
        close_group(context);
        read_list(member.get_array().value_unsafe(), {tag, context.time}, false);
      } else {
        message_.readings.push_back({tag, number_of(member)});
      }
    }
  }

  bool is_list_of_messages(dom::element element) {
    dom::object first;
    return element.at(0).get(first) == simdjson::SUCCESS && finder_.find(first, false)[kReadings];
  }

  // The object is one tag's reading, or else it has further tags.
  void read_nested(dom::object object, std::string_view tag, Context& context) {
    const JsonFields fields = finder_.find(object, true);
    const bool is_reading =
        fields[kValue] || (fields[kQuality] && !fields.has_other_numbers) || object.size() == 0;
    if (!is_reading) return read_members(object, nullptr, tag, context);
    // A source timestamp is that of the last change, so the message's time is the better one for a sample.
    if (context.time || !fields[kTime]) {
      message_.readings.push_back({tag, value_in(fields, tag)});
      return;
    }
    close_group(context);
    Context own = context;
    own.tag = tag;
    if (inherit(fields, own)) read_single(fields, own);
  }

  double value_in(const JsonFields& fields, std::string_view tag) {
    double value = kNoValue;
    if (const JsonFields::Found& found = fields[kValue]) {
      value = found.element.is_object()
                  ? value_in(finder_.find(found.element.get_object().value_unsafe(), true), tag)
                  : number_of(found.element);
    }
    return fields[kQuality] ? with_quality(value, tag, fields[kQuality]) : value;
  }

  FieldFinder finder_;
  dom::parser parser_;
  std::vector<char> padded_;
  std::string_view topic_;
  Message message_;
  std::size_t ungrouped_ = 0;              // the first reading that is in no group yet
  std::optional<std::uint64_t> sequence_;  // for the next group
};

JsonDecoder::JsonDecoder(const Mapping& mapping) : reader_(std::make_unique<Reader>(mapping)) {}
JsonDecoder::~JsonDecoder() = default;

Message& JsonDecoder::decode(std::string_view payload, std::string_view topic) {
  return reader_->decode(payload, topic);
}

}  // namespace eigenwatch
