#pragma once

#include "core/monitor/event.h"
#include "io/json.h"

namespace eigenwatch {

// An alert event as it is published.
Json to_json(const Event& event);

// What was known at an event: every reading, and the model and limits they were judged by.
Json evidence_of(const Event& event);

}  // namespace eigenwatch
