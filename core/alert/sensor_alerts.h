#pragma once

#include "core/alert/alert_set.h"
#include "core/diagnose/observations.h"

// When an alert on one sensor is raised, escalated, let lapse to an advisory, and cleared.
namespace eigenwatch {

// Raises the fault, or gives the sensor's open alert this diagnosis.
void accuse(const Observations& seen, SensorFault fault, Severity severity, AlertSet& alerts);

// Takes a step of a sensor that is under an alert. Returns false if it is a new fault.
bool follow_step(const Observations& seen, const SensorFault& step, AlertSet& alerts);

// Call with each chart that has a new window.
void follow_sensors(const Observations& seen, OffsetChart& chart, AlertSet& alerts);

}  // namespace eigenwatch
