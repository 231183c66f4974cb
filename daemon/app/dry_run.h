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
    std::uint64_t missing = 0;
    double value = 0;          // the last, which if it is NaN may tell of its quality
    std::optional<Time> time;  // that the last message gave
    Time first_time;           // these two are the times of arrival, if the messages have none
    Time last_time;
    Duration lag{};  // of the last reading's time behind the daemon's clock
  };
  std::map<std::pair<std::string, std::string>, Tag> tags;  // by asset, empty if none is known, and tag
  std::map<std::string, std::vector<std::string>> missing;  // each asset's sensors that never came
  std::map<std::string, std::uint64_t> rejected;            // by reason
  std::map<std::string, std::string> refusals;              // by input; empty where nothing is refused
};

// Listens on the inputs for a while, or until interrupted, and neither scores nor writes.
TagReport dry_run(const Config& config, Duration length);

}  // namespace eigenwatch
