#include "daemon/api/actions.h"

#include "core/text.h"
#include "daemon/api/views.h"
#include "store/alert_record.h"

namespace eigenwatch {

std::string perform(Action action, const ApiContext& api) {
  if (action.type >= ActionType::kPromote) {
    // A model goes into service before that is recorded, and a crash between must not hide who asked.
    api.event_writer.record("request", record_of(action, "Asked for."));
    api.event_writer.await_written();
  }
  if (!action.is_of_alert()) return api.runtime.act(std::move(action));
  const Json alert_record = require_alert_record(api, action.alert);
  action.asset = alert_record["asset"];
  if (action.verdict == Verdict::kNewNormal) {
    // The candidate would learn whatever the asset does now, which is something else.
    if (!alert_record["cleared"].is_null())
      throw Error(
          "that alert has cleared, so its condition is not there to learn; record this when it is back");
    action.sensor = alert_record["cause"] == "sensor" ? alert_record["suspects"].at(0).at("sensor") : "";
    return api.runtime.act(std::move(action));
  }

  std::string summary = "Acknowledged.";
  if (action.type == ActionType::kShelve) {
    if (!alert_record["cleared"].is_null()) throw Error("that alert has cleared, and needs no shelving");
    summary = fmt::format("Shelved until {}.", format_time(*action.until));
  } else if (action.type == ActionType::kUnshelve) {
    if (!is_shelved(alert_record, wall_now())) throw Error("that alert is not shelved");
    summary = "Taken off the shelf.";
  } else if (action.verdict) {
    summary = fmt::format("Verdict: {}.", name_of(*action.verdict));
    std::ranges::replace(summary, '_', ' ');
  }
  api.runtime.note(action, summary);
  return summary;
}

}  // namespace eigenwatch
