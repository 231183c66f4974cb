#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/enum_names.h"
#include "ingest/quality.h"

// The settings that say how an input's messages are to be read.
namespace eigenwatch {

// What a member of a JSON message can stand for.
enum class MessageField { kAsset, kTime, kSequence, kTag, kValue, kQuality, kReadings, kErrors };
template <>
inline constexpr auto kNames<MessageField> = std::to_array<std::string_view>({"asset", "time", "seq", "tag",
                                                                              "value", "quality", "readings",
                                                                              "errors"});

// Where a field is found in a JSON object.
struct FieldPointer {
  // A name that a sensor might also have counts as the field only under a condition.
  enum class Condition {
    kAlways,
    kInReading,  // the object is one reading of several
    kIfAlone,    // the same, or the object has no other numbers
    kIfTime,     // it reads as a date
    kIfText,
    kIfList,    // it is an array of objects
    kIfObject,  // or such an array
  };

  MessageField field;
  std::string pointer;  // as in RFC 6901
  Condition condition = Condition::kAlways;
  int priority = 0;    // among the pointers that an object matches for one field, the highest wins
  QualityCodes codes;  // of a quality

  bool operator==(const FieldPointer&) const = default;
};

enum class MessageFormat { kAuto, kJson, kSparkplug, kLineProtocol };
template <>
inline constexpr auto kNames<MessageFormat> = std::to_array<std::string_view>({"auto", "json", "sparkplug",
                                                                               "influx"});

struct Mapping {
  MessageFormat format = MessageFormat::kAuto;
  std::vector<FieldPointer> pointers;  // the user's own
  std::optional<QualityCodes> codes;   // for every quality
  std::string topic;                   // a pattern such as plant/{asset}/+/{tag}
  bool requests_rebirth = true;        // of Sparkplug nodes

  // The user's pointers, and after them those of the shapes that are read without any settings.
  [[nodiscard]] std::vector<FieldPointer> all_pointers() const;

  bool operator==(const Mapping&) const = default;
};

// Removes the first level from a topic, and returns it.
std::string_view take_level(std::string_view& path);

// The parts of a topic that a pattern names. They are empty if it does not name them, or does not match.
struct TopicParts {
  std::string_view asset;
  std::string_view tag;
};
TopicParts match_topic(std::string_view pattern, std::string_view topic);

}  // namespace eigenwatch
