#pragma once

#include <string>

#include "core/alert/alert.h"

// Writes the summary sentences of alert events.
namespace eigenwatch {

// What a summary needs beyond the alert and its event.
struct SummaryContext {
  bool is_corroborated = true;  // the first suspect is closely related to the others
  bool is_blind = false;        // too few sensors are left to check each other
  bool has_lapsed = false;      // the offset is now within what ageing could explain
  Duration interval{};          // how long a silence has lasted, or how far apart slow samples are
};

// The event's summary. All other fields of `event` must be set.
std::string summarize(const Alert& alert, const Event& event, const SummaryContext& context);

}  // namespace eigenwatch
