#include "io/json.h"

#include <simdjson.h>

#include <set>
#include <vector>

#include "core/error.h"
#include "core/size_limits.h"
#include "io/user_text.h"

namespace eigenwatch {
namespace {

namespace dom = simdjson::dom;

Json json_of(dom::element element) {
  if (element.type() == dom::element_type::DOUBLE) return element.get_double().value_unsafe();
  if (element.is_uint64()) return element.get_uint64().value_unsafe();
  if (element.is_int64()) return element.get_int64().value_unsafe();
  if (element.is_string()) return element.get_string().value_unsafe();
  if (element.is_bool()) return element.get_bool().value_unsafe();
  if (dom::array items; element.get(items) == simdjson::SUCCESS) {
    Json::array_t array;
    array.reserve(items.size());
    for (const dom::element item : items) array.push_back(json_of(item));
    return array;
  }
  if (dom::object members; element.get(members) == simdjson::SUCCESS) {
    Json::object_t object;
    object.reserve(members.size());
    for (const auto [key, member] : members) object[std::string(key)] = json_of(member);
    return object;
  }
  return nullptr;
}

}  // namespace

std::string to_text(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

// simdjson reads a large model in a third of nlohmann's time, and can limit nesting.
Json try_parse_json(std::string_view text) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  dom::parser parser;
  dom::element root;
  const bool parsed = parser.allocate(text.size(), kMaxJsonDepth + 1) == simdjson::SUCCESS &&
                      parser.parse(text.data(), text.size()).get(root) == simdjson::SUCCESS;
  return parsed ? json_of(root) : Json(Json::value_t::discarded);
}

Json parse_json(std::string_view text, std::string_view source) {
  std::vector<std::set<std::string>> keys;
  const auto guard = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    using Event = Json::parse_event_t;
    if (depth > static_cast<int>(kMaxJsonDepth))
      throw Error("{} is nested more than {} deep", source, kMaxJsonDepth);
    if (event == Event::object_start) keys.emplace_back();
    if (event == Event::object_end) keys.pop_back();
    if (event == Event::key && !keys.back().insert(parsed.get<std::string>()).second) {
      throw Error("{} gives the key {} twice", source, excerpt(parsed.get<std::string>()));
    }
    return true;
  };
  try {
    return Json::parse(text, guard, true, true);
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    throw Error("{} is not valid JSON: {}", source, what.substr(what.find("] ") + 2, 200));
  }
}

}  // namespace eigenwatch
