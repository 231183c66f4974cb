#pragma once

#include "core/alert/alert_set.h"
#include "core/diagnose/observations.h"

// The rules for raising, escalating, downgrading and clearing an alert on one sensor.
namespace eigenwatch {

// Raises an alert for the fault, or gives the sensor's open alert this diagnosis.
void raise_sensor_alert(const Observations& seen, SensorFault fault, Severity severity, AlertSet& alerts);

// Applies a step to the sensor's open alert. Returns false if the step is a new fault.
bool follow_step(const Observations& seen, const SensorFault& step, AlertSet& alerts);

// Call with each chart that has a new window.
void follow_sensors(const Observations& seen, OffsetChart& chart, AlertSet& alerts);

}  // namespace eigenwatch
