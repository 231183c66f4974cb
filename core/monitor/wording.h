#pragma once

#include <string>

#include "core/model/model.h"
#include "core/monitor/event.h"
#include "core/monitor/state.h"

namespace eigenwatch {

struct Circumstances {
  bool corroborated = true;  // whether the other sensors say much about the first suspect
  bool blind = false;        // whether too few sensors are left to check each other
  float score = 0;
  Duration interval{};  // how long a silence has lasted, or how far apart slow samples are
};

Cause cause_of(const Alert& alert);
Severity severity_of(const Alert& alert, const Circumstances& circumstances);

// What an engineer reads. `event` is complete but for this.
std::string summarize(const Alert& alert, const Event& event, const Circumstances& circumstances);

}  // namespace eigenwatch
