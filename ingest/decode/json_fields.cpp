#include "ingest/decode/json_fields.h"

#include <cmath>

#include "io/json.h"
#include "io/timestamp.h"

namespace eigenwatch {
namespace {

bool is_list_of_objects(simdjson::dom::element element) {
  simdjson::dom::element first;
  return element.at(0).get(first) == simdjson::SUCCESS && first.is_object();
}

bool is_same_key(std::string_view key, const std::string& wanted) {
  return !key.empty() && key.front() == wanted.front() && key == wanted;
}

}  // namespace

FieldFinder::FieldFinder(const Mapping& mapping) {
  for (const FieldPointer& source : mapping.all_pointers()) {
    const std::size_t end = std::min(source.pointer.find('/', 1), source.pointer.size());
    const std::string key = Json::json_pointer(source.pointer.substr(0, end)).back();
    if (!key.empty()) rules_[key.size() % rules_.size()].push_back({source, key, source.pointer.substr(end)});
  }
}

std::optional<Time> FieldFinder::time_of(simdjson::dom::element element) {
  if (std::string_view text; element.get(text) == simdjson::SUCCESS) {
    if (Time recalled; minute_.recall(text, recalled)) return recalled;
    const std::optional<Time> time = parse_time(text);
    if (time) minute_.remember(text, *time);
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

// Moves `member` to the end of the rule's pointer.
bool FieldFinder::applies(const Rule& rule, simdjson::dom::element& member, bool is_reading) {
  using enum FieldPointer::Condition;
  constexpr Time kEarliestDate{std::chrono::years(30)};  // a smaller count is a duration
  if (!rule.rest.empty() && member.at_pointer(rule.rest).get(member) != simdjson::SUCCESS) return false;
  switch (rule.source.condition) {
    case kInReading:
      return is_reading;
    case kIfTime:
      return time_of(member) > kEarliestDate;
    case kIfText:
      return member.is_string();
    case kIfList:
      return is_list_of_objects(member);
    case kIfObject:
      return member.is_object() || is_list_of_objects(member);
    case kAlways:
    case kIfAlone:
      break;
  }
  return true;
}

JsonFields FieldFinder::find(simdjson::dom::object object, bool is_reading) {
  JsonFields fields;
  for (const auto [key, member] : object) {
    bool is_taken = false;
    for (const Rule& rule : rules_for(key)) {
      simdjson::dom::element element = member;
      if (!is_same_key(key, rule.key) || !applies(rule, element, is_reading)) continue;
      JsonFields::Found& found = fields[rule.source.field];
      if (!found || rule.source.priority >= found.by->priority) found = {&rule.source, element};
      is_taken = true;
      // A member that the user has mapped has no built-in meaning as well.
      if (rule.rest.empty()) break;
    }
    fields.has_other_numbers |= !is_taken && member.is_number();
  }
  JsonFields::Found& value = fields[MessageField::kValue];
  if (value && value.by->condition == FieldPointer::Condition::kIfAlone && !is_reading &&
      fields.has_other_numbers)
    value = {};
  return fields;
}

bool FieldFinder::is_field(std::string_view key, simdjson::dom::element member, const JsonFields& fields) {
  for (const Rule& rule : rules_for(key)) {
    if (is_same_key(key, rule.key) && rule.rest.empty() && fields[rule.source.field] &&
        applies(rule, member, false))
      return true;
  }
  return false;
}

}  // namespace eigenwatch
