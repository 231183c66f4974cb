#pragma once

#include "core/time.h"
#include "io/json.h"

// An alert record is all that is known of one alert, as docs/api.md lays it out: its last diagnosis, its
// story, and what people have made of it.
namespace eigenwatch {

// Whether this event makes the alert more severe, which undoes an acknowledgement or a shelving.
bool is_worse(const Json& event, const Json& alert_record);

// `alert_record` is null before the alert's first event.
void add_event(Json& alert_record, const Json& event);

// From an action's audit record.
void add_action(Json& alert_record, const Json& record);

// The last event that was no clear.
Json diagnosis_in(Json alert_record);

bool is_shelved(const Json& alert_record, Time now);

// Whether it stands, and nobody has acknowledged or shelved it.
bool wants_attention(const Json& alert_record, Time now);

}  // namespace eigenwatch
