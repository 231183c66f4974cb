#pragma once

#include <simdjson.h>

#include <array>
#include <vector>

#include "ingest/decode/mapping.h"
#include "io/timestamp_cache.h"

namespace eigenwatch {

// The fields that a mapping finds in one JSON object.
struct JsonFields {
  struct Found {
    const FieldPointer* by = nullptr;  // null if the object has no such field
    simdjson::dom::element element;

    explicit operator bool() const { return by != nullptr; }
  };

  std::array<Found, kNames<MessageField>.size()> found;
  bool has_other_numbers = false;

  const Found& operator[](MessageField field) const { return found[static_cast<std::size_t>(field)]; }
  Found& operator[](MessageField field) { return found[static_cast<std::size_t>(field)]; }
};

// Applies a mapping's pointers to JSON objects.
class FieldFinder {
 public:
  explicit FieldFinder(const Mapping& mapping);

  // `is_reading` says that the object is one reading of several, where short names such as "v" count too.
  JsonFields find(simdjson::dom::object object, bool is_reading);

  // Whether this member of an object with these fields is itself a field, and so no sensor.
  bool is_field(std::string_view key, simdjson::dom::element member, const JsonFields& fields);

  std::optional<Time> time_of(simdjson::dom::element element);

 private:
  struct Rule {
    FieldPointer source;
    std::string key;   // the pointer's first step
    std::string rest;  // the pointer from there on
  };

  [[nodiscard]] const std::vector<Rule>& rules_for(std::string_view key) const {
    return rules_[key.size() % rules_.size()];
  }
  bool applies(const Rule& rule, simdjson::dom::element& member, bool is_reading);

  std::array<std::vector<Rule>, 32> rules_;  // by the key's length, which rules most keys out at once
  MinuteCache minute_;
};

}  // namespace eigenwatch
