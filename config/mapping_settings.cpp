#include "config/mapping_settings.h"

namespace eigenwatch {
namespace {

bool is_json_pointer(const std::string& text) {
  try {
    return Json::json_pointer(text).to_string() == text;
  } catch (const Json::exception&) {
    return false;
  }
}

bool is_topic_pattern(std::string pattern) {
  pattern = "/" + pattern + "/";
  bool names_a_part = false;
  for (const std::string_view part : {"/{asset}/", "/{tag}/"}) {
    const std::size_t at = pattern.find(part);
    if (at != std::string::npos) pattern.erase(at, part.size() - 1);
    names_a_part |= at != std::string::npos;
  }
  if (pattern.ends_with("/#/")) pattern.resize(pattern.size() - 2);
  return names_a_part && pattern.find_first_of("{}#") == std::string::npos;
}

}  // namespace

Mapping parse_mapping(ConfigSection& input) {
  Mapping mapping{.requests_rebirth = input.flag("rebirth").value_or(true)};
  if (input.text("format")) mapping.format = input.choice<MessageFormat>("format");
  std::optional<ConfigSection> section = input.section("mapping");
  if (!section) return mapping;
  for (const std::string_view name : kNames<MessageField>) {
    const std::string key(name);
    if (section->is_false(key)) {
      mapping.pointers.push_back({*from_name<MessageField>(name), ""});
    } else if (const std::optional<std::string> pointer = section->text(key)) {
      if (!is_json_pointer(*pointer)) section->refuse(key, R"(must be a JSON Pointer, like "/data/time")");
      mapping.pointers.push_back({*from_name<MessageField>(name), *pointer});
    }
  }
  if (section->text("quality_standard")) {
    const bool is_ua = section->choice("quality_standard", {"opc_ua", "opc_da"}) == "opc_ua";
    mapping.codes = {is_ua ? QualityStandard::kOpcUa : QualityStandard::kOpcDa};
  }
  if (std::vector<double> good = section->numbers("good_codes"); !good.empty()) {
    if (mapping.codes) section->refuse("good_codes", "cannot be given together with quality_standard");
    mapping.codes = QualityCodes{.good = std::move(good)};
  }
  mapping.topic = section->text("topic").value_or("");
  if (section->has("topic") && !is_topic_pattern(mapping.topic))
    section->refuse("topic",
                    R"(must be like "plant/{asset}/+/{tag}", with {asset} or {tag} as a whole level)");
  section->finish();
  return mapping;
}

}  // namespace eigenwatch
