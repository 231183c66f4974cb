#include "core/alert/event.h"

#include <fmt/core.h>

#include <cstdint>

namespace eigenwatch {

// FNV-1a, spelt out because ids are stored and std::hash may differ between builds.
std::string alert_id(std::string_view asset, Time onset, std::string_view subject) {
  std::uint64_t hash = 0xcbf2'9ce4'8422'2325;
  for (const char byte : fmt::format("{}\n{}\n{}", asset, onset.time_since_epoch().count(), subject)) {
    hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100'0000'01b3;
  }
  return fmt::format("{:016x}", hash);
}

}  // namespace eigenwatch
