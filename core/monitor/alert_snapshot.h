#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/alert/alert.h"
#include "core/model/model.h"

namespace eigenwatch {

// An alert apart from its monitor: enough for another one to take it up, with another model or after a crash.
struct AlertSnapshot {
  Alert alert;  // its sensors are numbered as in `names`
  std::vector<std::string> names;
};

AlertSnapshot snapshot_of(Alert alert, const Model& model);

// The alert as it stands under `model`, with no progress towards clearing. Null if that cannot follow it.
std::optional<Alert> carried_over(const AlertSnapshot& snapshot, const Model& model);

}  // namespace eigenwatch
