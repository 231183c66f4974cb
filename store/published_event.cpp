#include "store/published_event.h"

#include "store/event_fields.h"

namespace eigenwatch {

Json to_json(const PublishedEvent& event) {
  Json json = stored::write(event);
  if (!event.is_durable) json["durable"] = false;
  return json;
}

PublishedEvent published_event_in(const Json& json) { return stored::parse<PublishedEvent>(json); }

}  // namespace eigenwatch
