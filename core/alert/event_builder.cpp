#include "core/alert/event_builder.h"

#include <algorithm>

#include "core/alert/summary.h"
#include "core/diagnose/estimate.h"
#include "core/tuning.h"

namespace eigenwatch {
namespace {

Suspect suspect_of(const Observations& seen, std::size_t sensor, const Estimate& estimate) {
  const Sensor& about = seen.prepared().model.sensors[sensor];
  return {about.name, {}, seen.data.readings()[sensor], estimate.value + about.offset, estimate.uncertainty};
}

std::vector<Suspect> suspects_of(const Observations& seen, const AlertSet& alerts, const Alert& alert) {
  std::vector<Suspect> result;
  for (const std::size_t sensor : alert.sensors()) result.push_back(assess(seen, alerts, sensor));
  if (const auto* fault = alert.as<SensorFault>()) {
    for (const std::size_t other : fault->lookalikes)
      result.push_back(suspect_of(seen, other, estimate_instead(seen, other, fault->sensor)));
    for (Suspect& suspect : result) suspect.fault = fault->fault;
    result.front().size = fault->size;
  } else if (const auto* data = alert.as<DataFault>()) {
    for (Suspect& suspect : result) suspect.fault = data->is_stale ? Fault::kMissing : data->fault;
  } else if (const auto* change = alert.as<AssetChange>()) {
    for (std::size_t i = 0; i < result.size(); ++i) result[i].size = change->effects[i].size;
  }
  return result;
}

}  // namespace

Suspect assess(const Observations& seen, const AlertSet& alerts, std::size_t sensor) {
  const SensorFault* own = nullptr;
  for (const Alert& alert : alerts.all()) {
    const auto* fault = alert.as<SensorFault>();
    if (fault != nullptr && fault->sensor == sensor && alert.is_active()) own = fault;
  }
  return suspect_of(seen, sensor, estimate_of(seen, sensor, own));
}

Event make_event(const Observations& seen, const AlertSet& alerts, const Alert& alert,
                 const EventContext& context) {
  const std::size_t related = seen.prepared().views.related;
  const SensorSet sensors = alert.sensors();
  const SummaryContext summary_context{
      .is_corroborated = sensors.empty() || related == 0 ||
                         seen.scorer.spread(sensors.front()) <
                             tuning::kUncorroborated * seen.prepared().unit(sensors.front()),
      .is_blind = alert.excludes() && related > 0 &&
                  related - seen.faulty.size() < std::max<std::size_t>(2, related / 4),
      .has_lapsed = alert.was_warning,
      .interval = context.interval};
  Event event{.change = alert.change.value_or(Change::kUpdated),
              .id = alert.id,
              .asset = alerts.asset(),
              .time = context.time,
              .onset = alert.onset,
              .cause = alert.cause(),
              .severity = summary_context.is_blind ? Severity::kCritical : alert.severity,
              .suspects = suspects_of(seen, alerts, alert),
              .score = context.score,
              .model = context.model,
              .mode = seen.prepared().index,
              .readings = seen.data.readings()};
  event.summary = summarize(alert, event, summary_context);
  return event;
}

}  // namespace eigenwatch
