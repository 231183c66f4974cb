#pragma once

#include <memory>

#include "core/alert/alert_set.h"
#include "core/diagnose/observations.h"

namespace eigenwatch {

// The occasion of the events that one sample or tick brings.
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
