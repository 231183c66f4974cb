#include "daemon/api/actions.h"

#include "core/text.h"
#include "core/train/options.h"
#include "daemon/api/views.h"
#include "daemon/asset/asset_actions.h"
#include "daemon/asset/model_change.h"
#include "io/settings/config_section.h"

namespace eigenwatch {
namespace {

std::string change_model(const Action& action, const ApiContext& api) {
  std::optional<ModelChange> change;
  api.runtime.visit([&](const Runtime::Assets& assets) {
    const auto found = std::ranges::find(assets, action.asset, &LiveAsset::name);
    if (found != assets.end()) change.emplace(**found, action);
  });
  if (!change) throw Error("{}", api.runtime.explain_absence(action.asset));
  change->prepare();
  return api.runtime.act(action, [&](LiveAsset& asset, const Action&) { return change->apply(asset); });
}

std::string teach_new_normal(Action action, const AlertRecord& alert, const ApiContext& api) {
  // The candidate would learn whatever the asset does now, which is something else.
  if (alert.cleared)
    throw Error(
        "that alert has cleared, so its condition is not there to learn; record this when it is back");
  if (alert.diagnosis.cause == Cause::kSensor) action.sensor = alert.diagnosis.suspects.at(0).sensor;
  return api.runtime.act(std::move(action), apply_action);
}

std::string summary_of_answer(const Action& action, const AlertRecord& alert, Time now) {
  if (action.type == ActionType::kShelve) {
    if (alert.cleared) throw Error("that alert has cleared, and needs no shelving");
    return fmt::format("Shelved until {}.", format_time(*action.until));
  }
  if (action.type == ActionType::kUnshelve) {
    if (!alert.is_shelved(now)) throw Error("that alert is not shelved");
    return "Taken off the shelf.";
  }
  if (!action.verdict) return "Acknowledged.";
  std::string summary = fmt::format("Verdict: {}.", name_of(*action.verdict));
  std::ranges::replace(summary, '_', ' ');
  return summary;
}

}  // namespace

Action parse_action(const Json& request, Time now) {
  constexpr std::size_t kMostSamples = 1'000'000;
  ConfigSection fields(request, "");
  const auto type = fields.choice<ActionType>("action");
  Action action{.type = type, .by = fields.required_text("by"), .note = fields.text("note").value_or("")};
  (action.is_on_alert() ? action.alert : action.asset) =
      fields.required_text(action.is_on_alert() ? "alert" : "asset");
  if (type == ActionType::kVerdict) action.verdict = fields.choice<Verdict>("verdict");
  if (type == ActionType::kRebaseline || type == ActionType::kRetire)
    action.sensor = fields.required_text("sensor");
  if (type == ActionType::kMaintain || type == ActionType::kRelease)
    action.sensor = fields.text("sensor").value_or("");
  if (type == ActionType::kRebaseline)
    action.samples = fields.count("samples", kLeastTrainingRows, kMostSamples);
  if (type == ActionType::kAccept || action.verdict == Verdict::kNewNormal)
    action.samples = fields.count("samples", 100, kMostSamples);
  if (type == ActionType::kShelve || type == ActionType::kMaintain) {
    const std::optional<Duration> length = fields.duration("for");
    if (length == Duration::zero()) fields.refuse("for", "must be longer than zero");
    if (!length && type == ActionType::kShelve)
      fields.refuse("for", R"(is missing: say how long, like "8h")");
    if (length) action.until = std::chrono::ceil<std::chrono::seconds>(now + *length);
  }
  fields.finish();
  return action;
}

std::string perform(Action action, const ApiContext& api) {
  if (action.is_on_model()) {
    // A model goes into service before that is recorded, and a crash between the two must not hide who asked.
    api.event_writer.record("request", to_json(ActionRecord{action, "Asked for."}));
    api.event_writer.await_written();
  }
  if (ModelChange::handles(action)) return change_model(action, api);
  if (!action.is_on_alert()) return api.runtime.act(std::move(action), apply_action);

  const AlertRecord alert = require_alert(api, action.alert);
  action.asset = alert.diagnosis.asset;
  if (action.verdict == Verdict::kNewNormal) return teach_new_normal(std::move(action), alert, api);
  std::string summary = summary_of_answer(action, alert, api.clock.wall());
  api.runtime.record_action(action, summary);
  return summary;
}

}  // namespace eigenwatch
