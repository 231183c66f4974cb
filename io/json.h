#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

// Reading and writing JSON, with a limit on nesting.
namespace eigenwatch {

// Keeps members in the order they were written, for people to read.
using Json = nlohmann::ordered_json;

// One line, or indented. Invalid UTF-8 is replaced, not thrown on.
std::string to_text(const Json& json, int indent = -1);

// Returns a discarded value, instead of throwing, if the text is not JSON or is nested past the limit.
Json try_parse_json(std::string_view text);

// Allows comments. Throws an Error that names `source` and the place, also for nesting past the limit or
// a key given twice.
Json parse_json(std::string_view text, std::string_view source);

}  // namespace eigenwatch
