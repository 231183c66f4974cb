#include "io/json.h"

#include <set>
#include <vector>

#include "core/error.h"
#include "core/limits.h"
#include "io/user_text.h"

namespace eigenwatch {

std::string to_text(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json try_parse_json(std::string_view text) {
  // The library parses any depth, and then overflows the stack on copying it. Its own hook for this
  // would double the time that a large model takes to load.
  std::size_t depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') in_string = !in_string;
    if (c == '\\') ++at;
    if (!in_string && (c == ']' || c == '}')) --depth;
    if (!in_string && (c == '[' || c == '{') && ++depth > kMaxJsonDepth) return Json::value_t::discarded;
  }
  return Json::parse(text, nullptr, false);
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
