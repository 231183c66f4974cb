#pragma once

#include "core/monitor/alert_trend_scheduler.h"
#include "io/json.h"

// Trends as JSON for the charts. docs/api.md lists the fields.
namespace eigenwatch {

Json trend_json(const PreparedModel& model, const SampleSeries& series, const SensorSet& sensors);

// The trend around an alert's onset, with only the score and the suspects.
Json onset_json(const PreparedModel& model, const SampleSeries& series,
                const AlertTrendScheduler::Subject& subject);

}  // namespace eigenwatch
