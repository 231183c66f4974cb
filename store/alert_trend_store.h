#pragma once

#include <optional>
#include <string>

#include "io/file.h"
#include "io/json.h"

namespace eigenwatch {

// The trend around each alert's onset, for the console. Only the newest are kept.
class AlertTrendStore {
 public:
  explicit AlertTrendStore(const Path& state_dir) : folder_(state_dir / "onsets") {}

  // For one thread.
  void put(const std::string& id, const Json& trend);

  // Null if there is none, or it is damaged. For any thread.
  [[nodiscard]] Json get(const std::string& id) const;

 private:
  void prune() const;

  Path folder_;
  std::size_t puts_ = 0;
};

}  // namespace eigenwatch
