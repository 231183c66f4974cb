#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/alert/alert.h"
#include "core/model/model.h"

namespace eigenwatch {

// An alert in a form that another monitor can restore, under another model or after a crash.
struct AlertSnapshot {
  Alert alert;  // its sensors are numbered as in `names`
  std::vector<std::string> names;
};

AlertSnapshot snapshot_of(Alert alert, const Model& model);

// The alert renumbered for `model`, with its progress towards clearing reset. Null if the model cannot track
// it.
std::optional<Alert> carried_over(const AlertSnapshot& snapshot, const Model& model);

}  // namespace eigenwatch
