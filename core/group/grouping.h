#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/enum_names.h"
#include "core/time.h"

// Finds which of a plant's tags move together, and so belong to one asset.
namespace eigenwatch {

// Why a tag is in no group.
enum class UngroupedReason { kUnrelated, kNoRoom, kConstant, kSwitch, kUnusable };
template <>
inline constexpr auto kNames<UngroupedReason> =
    std::to_array<std::string_view>({"unrelated", "no_room", "constant", "switch", "empty_or_counter"});

struct Grouping {
  struct Group {
    std::vector<std::size_t> tags;  // ascending
    double closeness = 0;           // see spectral.h
  };

  std::vector<Group> groups;  // in the order of their first tags
  std::vector<std::pair<std::size_t, UngroupedReason>> ungrouped;
};

struct GroupOptions {
  std::size_t most_tags = 64;  // of a group
  Duration period{};           // zero for rows without times
  std::size_t threads = 1;     // the result does not depend on it
};

// Gives every sample to the function, in order. It is called twice.
using SamplePass = std::function<void(const std::function<void(Time, std::span<const double>)>&)>;

// Throws an Error if there are too few samples.
Grouping group_tags(std::size_t tags, const SamplePass& pass, const GroupOptions& options);

}  // namespace eigenwatch
