#pragma once

#include "core/alert/alert_set.h"
#include "core/diagnose/observations.h"

// The rules for raising and clearing the alerts that come from the data checks.
namespace eigenwatch {

// Call with each sample that has an unusual reading, or while any alert is open.
void review_data(DataChecks& data, const History& history, const PreparedMode& prepared, AlertSet& alerts);

// Adds a sensor to a data alert that began at the same time, or else raises one for it.
void report_data_fault(DataChecks& data, const History& history, AlertSet& alerts, Fault fault,
                       std::size_t sensor, SampleNumber onset);

}  // namespace eigenwatch
