#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "config/config.h"

namespace eigenwatch {

// What a dry run heard.
struct TagReport {
  struct Tag {
    std::string sensor;  // empty if the tag matches none
    std::uint64_t readings = 0;
  };
  std::map<std::pair<std::string, std::string>, Tag> tags;  // by asset, empty if none is known, and tag
  std::map<std::string, std::vector<std::string>> missing;  // each asset's sensors that never came
  std::map<std::string, std::uint64_t> rejected;            // by reason
};

// Listens on the inputs for a while, or until interrupted, and neither scores nor writes.
TagReport dry_run(const Config& config, Duration length);

}  // namespace eigenwatch
