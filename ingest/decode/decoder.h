#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/enum_names.h"
#include "core/time.h"

// The interface of message decoders, and the readings that they produce.
namespace eigenwatch {

// Why a message, or one part of a batch, was skipped.
enum class Rejection {
  kTooLarge,
  kInvalidJson,
  kTooDeep,
  kBadShape,
  kBadTime,
  kUnknownAsset,
  kUnknownSensors,
  kLate,
  kRepeated,
  kRetained
};
template <>
inline constexpr auto kNames<Rejection> =
    std::to_array<std::string_view>({"too_large", "invalid_json", "too_deep", "bad_shape", "bad_time",
                                     "unknown_asset", "unknown_sensors", "late", "repeated", "retained"});

struct TagReading {
  std::string_view tag;
  double value;  // NaN for a bad quality or a value that is not a number
};

// Readings that share a time and a sender.
struct ReadingGroup {
  std::string_view asset;  // empty if the message names none
  std::optional<Time> time;
  std::optional<std::uint64_t> sequence;
  bool tag_is_topic = false;
  std::size_t first = 0;  // into Message::readings
  std::size_t count = 0;
};

struct Message {
  std::vector<ReadingGroup> groups;
  std::vector<TagReading> readings;
  std::vector<Rejection> rejections;

  [[nodiscard]] std::span<const TagReading> readings_of(const ReadingGroup& group) const {
    return std::span(readings).subspan(group.first, group.count);
  }
};

// Turns a message's bytes into readings. Not thread-safe.
class MessageDecoder {
 public:
  virtual ~MessageDecoder() = default;

  // The result is valid until the next call, and while `topic` is.
  virtual const Message& decode(std::string_view payload, std::string_view topic) = 0;
};

}  // namespace eigenwatch
