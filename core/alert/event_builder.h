#pragma once

#include <memory>

#include "core/alert/alert_set.h"
#include "core/diagnose/observations.h"

// Builds the event for a change to an alert.
namespace eigenwatch {

// What all the events of one sample or tick have in common.
struct EventContext {
  std::shared_ptr<const Model> model;
  Time time;
  Duration interval{};  // since the sample before
  float score = 0;
};

// The event for an alert's pending change.
Event make_event(const Observations& seen, const AlertSet& alerts, const Alert& alert,
                 const EventContext& context);

// A sensor's newest reading, and what it should have been.
Suspect assess(const Observations& seen, const AlertSet& alerts, std::size_t sensor);

}  // namespace eigenwatch
