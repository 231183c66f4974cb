#include "io/settings/config_section.h"

#include <algorithm>

#include "core/error.h"
#include "core/text.h"
#include "io/timestamp.h"

namespace eigenwatch {

ConfigSection::ConfigSection(const Json& json, std::string path) : json_(json), path_(std::move(path)) {
  if (!json.is_object()) throw Error("{} must be an object", path_.empty() ? "the whole" : path_);
}

std::string ConfigSection::path_of(const std::string& key) const {
  return path_.empty() || key.empty() ? path_ + key : path_ + "." + key;
}

void ConfigSection::refuse(const std::string& key, std::string_view rule) const {
  throw Error("{} {}", path_of(key), rule);
}

const Json* ConfigSection::find(const std::string& key) {
  known_.insert(key);
  const auto found = json_.find(key);
  return found == json_.end() ? nullptr : &*found;
}

std::vector<std::string> ConfigSection::keys() const {
  std::vector<std::string> result;
  for (const auto& member : json_.items()) result.push_back(member.key());
  return result;
}

std::optional<std::string> ConfigSection::text(const std::string& key) {
  const Json* value = find(key);
  if (value == nullptr) return std::nullopt;
  if (!value->is_string() || value->get_ref<const std::string&>().empty())
    refuse(key, "must be text, and not empty");
  return value->get<std::string>();
}

std::string ConfigSection::required_text(const std::string& key) {
  const std::optional<std::string> value = text(key);
  if (!value) refuse(key, "is missing");
  return *value;
}

std::string ConfigSection::choice(const std::string& key, const std::vector<std::string>& choices) {
  std::string value = required_text(key);
  if (std::ranges::count(choices, value) == 0)
    refuse(key, fmt::format("is \"{}\", but the choices are {}", value, list_of(choices)));
  return value;
}

std::optional<bool> ConfigSection::flag(const std::string& key) {
  const Json* value = find(key);
  if (value != nullptr && !value->is_boolean()) refuse(key, "must be true or false");
  return value == nullptr ? std::nullopt : std::optional(value->get<bool>());
}

std::optional<double> ConfigSection::number(const std::string& key) {
  const Json* value = find(key);
  if (value != nullptr && !value->is_number()) refuse(key, "must be a number");
  return value == nullptr ? std::nullopt : std::optional(value->get<double>());
}

std::optional<std::uint64_t> ConfigSection::count(const std::string& key, std::uint64_t least,
                                                  std::uint64_t most) {
  const Json* value = find(key);
  if (value == nullptr) return std::nullopt;
  if (!value->is_number_unsigned() || value->get<std::uint64_t>() < least ||
      value->get<std::uint64_t>() > most) {
    refuse(key, fmt::format("is {}, but must be a whole number from {} to {}", to_text(*value), least, most));
  }
  return value->get<std::uint64_t>();
}

std::optional<Duration> ConfigSection::duration(const std::string& key) {
  const Json* value = find(key);
  if (value == nullptr) return std::nullopt;
  const std::optional<Duration> parsed =
      parse_duration(value->is_string() ? value->get<std::string>() : to_text(*value));
  if (!parsed)
    refuse(key, fmt::format(R"(is {}, but must be a duration such as "30s", "5m" or "2h")", to_text(*value)));
  return parsed;
}

std::vector<std::string> ConfigSection::texts(const std::string& key) {
  const Json* value = find(key);
  if (value == nullptr) return {};
  if (!value->is_array() || !std::ranges::all_of(*value, &Json::is_string))
    refuse(key, "must be a list of texts");
  return value->get<std::vector<std::string>>();
}

std::vector<double> ConfigSection::numbers(const std::string& key) {
  const Json* value = find(key);
  if (value == nullptr) return {};
  if (!value->is_array() || value->empty() || !std::ranges::all_of(*value, &Json::is_number))
    refuse(key, "must be a list of numbers");
  return value->get<std::vector<double>>();
}

bool ConfigSection::is_false(const std::string& key) {
  const Json* value = find(key);
  return value != nullptr && *value == false;
}

std::vector<ConfigSection> ConfigSection::sections(const std::string& key) {
  const Json* value = find(key);
  if (value != nullptr && !value->is_array()) refuse(key, "must be a list");
  std::vector<ConfigSection> result;
  for (std::size_t i = 0; value != nullptr && i < value->size(); ++i)
    result.emplace_back((*value)[i], fmt::format("{}[{}]", path_of(key), i));
  return result;
}

std::optional<ConfigSection> ConfigSection::section(const std::string& key) {
  static const Json empty = Json::object();
  const Json* value = find(key);
  if (value == nullptr || *value == false) return std::nullopt;
  return ConfigSection(*value == true ? empty : *value, path_of(key));
}

void ConfigSection::finish() const {
  for (const auto& member : json_.items()) {
    if (known_.contains(member.key())) continue;
    refuse(member.key(), fmt::format("is not a known key; the keys here are {}",
                                     list_of({known_.begin(), known_.end()}, 20)));
  }
}

}  // namespace eigenwatch
