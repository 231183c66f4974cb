#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "io/clock.h"

namespace eigenwatch {

// Keeps a lasting or recurring problem from flooding the daemon's log. Not thread-safe.
class LogOnce {
 public:
  // Whether to log the problem of this name: true once, until reset().
  bool is_due(std::string_view problem = {}) { return is_due(problem, {}, Duration::max()); }

  // The same, and true again whenever `interval` has passed.
  bool is_due(std::string_view problem, SteadyTime now, Duration interval) {
    constexpr std::size_t kMostRemembered = 64;
    if (const auto known = due_.find(problem); known != due_.end() && now < known->second) return false;
    if (due_.size() >= kMostRemembered) due_.clear();
    due_[std::string(problem)] = now + interval;
    return true;
  }

  // Call when the problems are over. Returns whether there were any, and so a recovery to log.
  bool reset() { return !std::exchange(due_, {}).empty(); }

 private:
  std::map<std::string, SteadyTime, std::less<>> due_;
};

}  // namespace eigenwatch
