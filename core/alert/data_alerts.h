#pragma once

#include "core/alert/alert_set.h"
#include "core/diagnose/observations.h"

// When to raise and clear the alerts that follow from the data checks.
namespace eigenwatch {

// Call with each sample that has an unusual reading, or while any alert is open.
void review_data(DataChecks& data, const History& history, const PreparedMode& prepared, AlertSet& alerts);

// Puts a sensor under a data alert: one that began at the same time, or its own.
void report_data_fault(DataChecks& data, const History& history, AlertSet& alerts, Fault fault,
                       std::size_t sensor, SampleNumber onset);

}  // namespace eigenwatch
