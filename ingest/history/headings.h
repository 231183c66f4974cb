#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

// Guesses what a column contains from its heading.
namespace eigenwatch {

// A heading's lower-case words.
std::vector<std::string> words_of(std::string_view name);

// Whether the heading's words, joined without spaces, are one of `choices`.
bool is_named(std::string_view name, std::initializer_list<std::string_view> choices);

bool is_time_name(std::string_view name);
bool is_value_name(std::string_view name);
bool is_tag_name(std::string_view name);
bool is_quality_name(std::string_view name);
bool is_owner_name(std::string_view name);

}  // namespace eigenwatch
