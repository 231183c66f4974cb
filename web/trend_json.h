#pragma once

#include "core/monitor/alert_trend_scheduler.h"
#include "io/json.h"

// Strips as the charts take them. docs/api.md lists the fields.
namespace eigenwatch {

Json trend_json(const PreparedModel& model, const SampleSeries& series, const SensorSet& sensors);

// With the score and the suspects alone.
Json onset_json(const PreparedModel& model, const SampleSeries& series,
                const AlertTrendScheduler::Subject& subject);

}  // namespace eigenwatch
