#pragma once

#include "core/alert/event.h"
#include "io/json.h"
#include "store/published_event.h"

namespace eigenwatch {

// An estimate's seventeenth digit is noise. Null unless it is finite.
Json rounded(double value, int digits);

// These round the figures, as they are published.
PublishedEvent to_published(const Event& event);
Json to_json(const Event& event);
Json to_json(const Suspect& suspect);

// An alert's audit record without the log's own fields: its event, as it was published.
Json event_in(Json record);

// What was known at an event: every reading, and the model and limits they were judged by.
Json evidence_of(const Event& event);

// With its place among all events, and among its asset's.
Json numbered(Json event, std::uint64_t sequence, std::uint64_t asset_sequence);

}  // namespace eigenwatch
