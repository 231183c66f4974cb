#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/enum_names.h"
#include "core/reading.h"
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
  kRetained,
  kUnknownAlias,
  kSequenceGap,  // not this message, but one or more before it
};
template <>
inline constexpr auto kNames<Rejection> = std::to_array<std::string_view>(
    {"too_large", "invalid_json", "too_deep", "bad_shape", "bad_time", "unknown_asset", "unknown_sensors",
     "late", "repeated", "retained", "unknown_alias", "sequence_gap"});

// Readings that are missing because of their quality. They are NaNs that a dry run can tell from the others.
constexpr double kBadQuality = std::bit_cast<double>(std::uint64_t{0x7ff8'0000'0000'0bad});
constexpr double kAmbiguousQuality = std::bit_cast<double>(std::uint64_t{0x7ff8'0000'0000'0bae});

constexpr std::string_view kAmbiguousQualityAdvice =
    R"(A quality of 0 is bad in OPC DA but good in OPC UA, and was taken as bad. Say which is meant, with )"
    R"("mapping": {"quality_standard": "opc_ua"} or "opc_da" in the input.)";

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
  std::string_view topic;  // to route it by, if not the message's own
};

// What the sender's protocol wants to be published in answer to a message.
struct Reply {
  std::string topic;
  std::string payload;
};

struct Message {
  std::vector<ReadingGroup> groups;
  std::vector<TagReading> readings;
  std::vector<Rejection> rejections;
  std::optional<Reply> reply;
  std::deque<std::string> names;  // those that are not in the payload as they stand
  bool has_ambiguous_quality = false;

  void clear() {
    groups.clear();
    readings.clear();
    rejections.clear();
    reply.reset();
    if (!names.empty()) names.clear();
    has_ambiguous_quality = false;
  }

  Message& reject(Rejection reason) {
    rejections.push_back(reason);
    return *this;
  }

  std::string_view keep(std::string name) { return names.emplace_back(std::move(name)); }

  // Adds one reading, to the last group if that has the same time and sender.
  void add(ReadingGroup group, const TagReading& reading) {
    group.first = readings.size();
    group.count = 1;
    readings.push_back(reading);
    ReadingGroup* last = groups.empty() ? nullptr : &groups.back();
    if (last != nullptr && group.time && last->time == group.time && last->asset == group.asset &&
        !group.sequence && !last->tag_is_topic && !group.tag_is_topic &&
        readings[last->first].tag != reading.tag) {
      ++last->count;
    } else {
      groups.push_back(group);
    }
  }

  [[nodiscard]] std::span<const TagReading> readings_of(const ReadingGroup& group) const {
    return std::span(readings).subspan(group.first, group.count);
  }
};

// Turns a message's bytes into readings. Not thread-safe.
class MessageDecoder {
 public:
  virtual ~MessageDecoder() = default;

  // The result is valid until the next call, and while `topic` is.
  virtual Message& decode(std::string_view payload, std::string_view topic) = 0;
};

}  // namespace eigenwatch
