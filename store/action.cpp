#include "store/action.h"

#include "store/fields.h"

namespace eigenwatch::stored {

void describe(auto& field, ActionRecord& record) {
  Action& action = record.action;
  field("action", action.type);
  field("asset", action.asset);
  field("by", action.by);
  field("summary", record.summary);
  field.if_set("id", action.alert);
  field.if_set("sensor", action.sensor);
  field.if_set("verdict", action.verdict);
  field.if_set("until", action.until);
  field.if_set("note", action.note);
}

}  // namespace eigenwatch::stored

namespace eigenwatch {

Json to_json(const ActionRecord& record) { return stored::write(record); }

ActionRecord action_record_in(const Json& json) { return stored::parse<ActionRecord>(json); }

}  // namespace eigenwatch
