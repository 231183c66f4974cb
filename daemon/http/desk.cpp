#include "daemon/http/desk.h"

#include "core/text.h"
#include "daemon/http/reports.h"
#include "store/dossier.h"

namespace eigenwatch {

std::string perform(Action action, const Stages& stages) {
  if (action.verb >= Verb::kPromote) {
    // A model goes into service before that is recorded, and a crash between must not hide who asked.
    stages.herald.record("request", record_of(action, "Asked for."));
    stages.herald.await_written();
  }
  if (!action.is_of_alert()) return stages.watch.act(std::move(action));
  const Json dossier = require_dossier(stages, action.alert);
  action.asset = dossier["asset"];
  if (action.verdict == Verdict::kNewNormal) {
    // The candidate would learn whatever the asset does now, which is something else.
    if (!dossier["cleared"].is_null())
      throw Error(
          "that alert has cleared, so its condition is not there to learn; record this when it is back");
    action.sensor = dossier["cause"] == "sensor" ? dossier["suspects"].at(0).at("sensor") : "";
    return stages.watch.act(std::move(action));
  }

  std::string summary = "Acknowledged.";
  if (action.verb == Verb::kShelve) {
    if (!dossier["cleared"].is_null()) throw Error("that alert has cleared, and needs no shelving");
    summary = fmt::format("Shelved until {}.", format_time(*action.until));
  } else if (action.verb == Verb::kUnshelve) {
    if (!is_shelved(dossier, wall_now())) throw Error("that alert is not shelved");
    summary = "Taken off the shelf.";
  } else if (action.verdict) {
    summary = fmt::format("Verdict: {}.", name_of(*action.verdict));
    std::ranges::replace(summary, '_', ' ');
  }
  stages.watch.note(action, summary);
  return summary;
}

}  // namespace eigenwatch
