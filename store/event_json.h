#pragma once

#include "core/alert/event.h"
#include "io/json.h"

namespace eigenwatch {

// An estimate's seventeenth digit is noise. Null unless it is finite.
Json rounded(double value, int digits);

// An alert event as it is published.
Json to_json(const Event& event);
Json to_json(const Suspect& suspect);

// What was known at an event: every reading, and the model and limits they were judged by.
Json evidence_of(const Event& event);

// With its place among all events, and among its asset's.
Json numbered(Json event, std::uint64_t sequence, std::uint64_t asset_sequence);

}  // namespace eigenwatch
