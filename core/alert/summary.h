#pragma once

#include <string>

#include "core/alert/alert.h"

namespace eigenwatch {

// What the wording needs beyond the alert and its event.
struct SummaryContext {
  bool is_corroborated = true;  // the other sensors say much about the first suspect
  bool is_blind = false;        // too few sensors are left to check each other
  bool has_lapsed = false;      // an offset can no longer be told from ordinary movement
  Duration interval{};          // how long a silence has lasted, or how far apart slow samples are
};

// What an engineer reads. `event` is complete but for this.
std::string summarize(const Alert& alert, const Event& event, const SummaryContext& context);

}  // namespace eigenwatch
