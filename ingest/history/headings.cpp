#include "ingest/history/headings.h"

#include <algorithm>

#include "io/user_text.h"

namespace eigenwatch {

std::vector<std::string> words_of(std::string_view name) {
  std::vector<std::string> words(1);
  for (const char c : name) {
    if (is_letter(c) || is_digit(c) || static_cast<unsigned char>(c) > 127) {
      words.back() += to_lower(c);
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

bool is_named(std::string_view name, std::initializer_list<std::string_view> choices) {
  std::string joined;
  for (const std::string& word : words_of(name)) joined += word;
  return is_one_of(joined, choices);
}

bool is_value_name(std::string_view name) {
  return is_named(name, {"value", "val", "varvalue", "v", "reading", "wert", "valeur", "valor", "tagvalue",
                         "realvalue", "floatvalue"});
}

bool is_tag_name(std::string_view name) {
  return is_named(name, {"tag",    "tagname",   "name",     "varname", "sensor",   "sensorname", "sensorid",
                         "point",  "pointname", "item",     "field",   "variable", "signal",     "channel",
                         "metric", "tagid",     "tagindex", "valueid", "nodeid",   "tagpath"});
}

bool is_quality_name(std::string_view name) {
  return is_named(name, {"quality", "qual", "q", "validity", "valid", "good", "isgood", "status",
                         "statuscode", "qualitycode", "opcquality", "questionable", "flag", "qualität"});
}

bool is_owner_name(std::string_view name) {
  return is_named(
      name, {"asset", "assetid", "device", "deviceid", "equipment", "machine", "host", "site", "station"});
}

bool is_time_name(std::string_view name) {
  const std::vector<std::string> words = words_of(name);
  const auto is_time = [](const std::string& word) {
    return is_one_of(word, {"time", "timestamp", "date", "datetime", "epoch", "unixtime", "timestring",
                            "zeit", "zeitstempel", "datum", "fecha"});
  };
  const auto is_detail = [&](const std::string& word) {
    return is_time(word) ||
           is_one_of(word, {"stamp", "utc", "gmt", "local", "unix", "elapsed", "s", "sec", "seconds", "ms",
                            "millis", "us", "ns", "min", "minutes", "h", "hr", "hours", "nan"}) ||
           is_digit(word.front());
  };
  return std::ranges::any_of(words, is_time) && std::ranges::all_of(words, is_detail);
}

}  // namespace eigenwatch
