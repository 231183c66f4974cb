#pragma once

#include "store/alert_record.h"
#include "store/fields.h"

// The JSON fields of published events and of alert records. The API and the stored alert index share them.
namespace eigenwatch::stored {

void describe(auto& field, Suspect& suspect) {
  field("sensor", suspect.sensor);
  field("fault", suspect.fault);
  field("reading", suspect.reading);
  field("estimate", suspect.estimate);
  field("uncertainty", suspect.uncertainty);
  if (!field.kReading || field.json.contains("size")) field("size", suspect.size);  // old events have none
}

void describe(auto& field, PublishedEvent& event) {
  field("event", event.change);
  field("id", event.id);
  field("asset", event.asset);
  field("time", event.time);
  field("onset", event.onset);
  field("cause", event.cause);
  field("severity", event.severity);
  field("suspects", event.suspects);
  field("score", event.score);
  field("model", event.model);
  field("provisional", event.provisional);
  field("summary", event.summary);
  field.if_set("sequence", event.sequence);
  field.if_set("asset_sequence", event.asset_sequence);
  field.if_set("shelved", event.is_shelved);
  field.if_set("daemon", event.daemon);
}

void describe(auto& field, Answer& answer) {
  field("time", answer.time);
  field.if_set("by", answer.by);
  field.if_set("note", answer.note);
  field.if_set("until", answer.until);
  field.if_set("verdict", answer.verdict);
}

void describe(auto& field, Review& review) {
  field.if_set("acknowledged", review.acknowledged);
  field.if_set("shelved", review.shelved);
  field.if_set("verdict", review.verdict);
}

void describe(auto& field, TimelineEntry& entry) {
  describe(field, entry.details);
  field("what", entry.what);
  field("summary", entry.summary);
}

void describe(auto& field, AlertRecord& record) {
  describe(field, record.diagnosis);
  field("raised", record.raised);
  field("cleared", record.cleared);
  field("review", record.review);
  field("story", record.timeline);
}

}  // namespace eigenwatch::stored
