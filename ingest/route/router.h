#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ingest/batch.h"
#include "ingest/decode/decoder.h"
#include "io/user_text.h"

namespace eigenwatch {

// How an asset's sensors are named in messages.
struct TagRules {
  std::string asset;
  std::map<std::string, std::string> tags;  // from a gateway's tag to the sensor's name
  std::optional<std::string> prefix;        // before the sensor's name
};

// The rules in each of the assets' settings.
std::vector<TagRules> tag_rules_of(const auto& assets) {
  std::vector<TagRules> rules;
  for (const auto& asset : assets) rules.push_back({asset.name, asset.tags, asset.tag_prefix});
  return rules;
}

// The readings of routed messages. An entry's source is its asset, and its columns are that asset's slots.
struct RoutedReadings {
  Batch batch;
  std::vector<std::pair<std::size_t, std::string>> new_slots;  // numbered as they come; "" drops them all
  std::array<std::uint64_t, kNames<Rejection>.size()> rejected{};
  std::uint64_t unmatched = 0;  // readings of tags that no asset has

  // Keeps its memory.
  void clear() {
    batch.entries.clear();
    batch.values.clear();
    new_slots.clear();
    rejected = {};
    unmatched = 0;
  }

  void reject(Rejection reason) { ++rejected[static_cast<std::size_t>(reason)]; }
};

// Finds the asset and the sensor of each reading. Unknown names cannot grow its memory without bound.
class Router {
 public:
  struct Origin {
    std::string_view topic;
    std::optional<std::size_t> asset;  // the input's own, for messages that name none
    Time received;                     // the time of messages that have none
  };

  explicit Router(std::vector<TagRules> rules) { configure(std::move(rules)); }

  // Renumbers the assets. Those that remain keep their slots.
  void configure(std::vector<TagRules> rules);

  [[nodiscard]] std::optional<std::size_t> find_asset(std::string_view name) const;

  // Gives each of these sensors a slot. An `open` asset also gives a slot to any new name, up to the limit.
  void expect(std::size_t asset, const std::vector<std::string>& sensors, bool open, RoutedReadings& routed);

  // The last `seq` of an asset's messages, and the time that came with it.
  struct SequenceMark {
    std::optional<std::uint64_t> sequence;
    Time newest = Time::min();
  };
  SequenceMark& mark(std::size_t asset) { return assets_[asset].mark; }

  void route(const Message& message, const Origin& origin, RoutedReadings& routed);

  struct Match {
    std::string_view asset;  // empty if none is known
    TagReading reading;
    const std::string* sensor;  // null if the tag matches none
    std::optional<Time> time;   // that the message gave
  };

  // Called for every reading, for a dry run.
  std::function<void(const Match&)> on_match;

  // Called after each ReadingGroup, so that a large message can be passed on in parts.
  std::function<void()> on_group;

 private:
  using Slot = std::optional<std::size_t>;

  struct Asset {
    TagRules rules;
    bool open = false;
    std::vector<std::string> slots;
    StringMap<std::size_t> by_name;  // exact and folded
    StringMap<Slot> resolved;
    SequenceMark mark;
    std::vector<std::pair<std::size_t, double>> pending;  // its part of a group for many assets
    std::int64_t slots_credit = 0;  // groups delivered, less those that found no free slot
  };
  struct Target {
    std::size_t asset;
    std::size_t slot;
  };

  [[nodiscard]] std::optional<std::size_t> asset_in(std::string_view path) const;
  [[nodiscard]] static std::optional<std::string_view> claimed_name(const Asset& asset, std::string_view tag);
  Slot slot_named(std::size_t asset, std::string_view name, RoutedReadings& routed);
  Slot resolve(std::size_t asset, std::string_view tag, RoutedReadings& routed);
  const std::vector<Target>& owners(std::string_view tag, RoutedReadings& routed);
  void note_no_room(std::size_t asset, RoutedReadings& routed);
  void make_room(std::string_view tag, bool matched);
  void route_to(std::size_t asset, const ReadingGroup& group, std::span<const TagReading> readings, Time time,
                RoutedReadings& routed);
  void route_by_tag(const ReadingGroup& group, std::span<const TagReading> readings, Time time,
                    RoutedReadings& routed);
  void deliver(std::size_t asset, const ReadingGroup& group, Time time,
               std::span<const std::pair<std::size_t, double>> values, RoutedReadings& routed);

  std::vector<Asset> assets_;
  StringMap<std::size_t> by_name_;
  std::size_t last_named_ = 0;
  StringMap<std::vector<Target>> owners_;
  std::size_t matched_bytes_ = 0;  // of the tags that are remembered
  std::size_t unmatched_bytes_ = 0;
  std::vector<std::pair<std::size_t, double>> values_;
};

}  // namespace eigenwatch
