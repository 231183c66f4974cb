#pragma once

#include <cstddef>

namespace eigenwatch {

// Size limits. Input that exceeds them is rejected. docs/formats.md lists them for users.
constexpr std::size_t kMaxMessageBytes = std::size_t{1} << 20;
constexpr std::size_t kMaxJsonDepth = 32;
constexpr std::size_t kMaxLineBytes = std::size_t{16} << 20;
constexpr std::size_t kMaxSensors = 2000;
constexpr std::size_t kMaxHistoryTags = 50000;
constexpr std::size_t kMaxGroupedTags = 10000;
constexpr std::size_t kMaxAssets = 10000;
constexpr std::size_t kMaxNameBytes = 256;

}  // namespace eigenwatch
