#include "daemon/events/action.h"

#include "core/text.h"
#include "core/train/options.h"
#include "io/settings/config_section.h"

namespace eigenwatch {
namespace {

template <typename Enum>
Enum chosen(ConfigSection& fields, const std::string& key) {
  return *from_name<Enum>(fields.choice(key, {kNames<Enum>.begin(), kNames<Enum>.end()}));
}

}  // namespace

Action parse_action(const Json& request, Time now) {
  ConfigSection fields(request, "");
  const auto type = chosen<ActionType>(fields, "action");
  Action action{.type = type, .by = fields.required_text("by"), .note = fields.text("note").value_or("")};
  (action.is_of_alert() ? action.alert : action.asset) =
      fields.required_text(action.is_of_alert() ? "alert" : "asset");
  if (type == ActionType::kVerdict) action.verdict = chosen<Verdict>(fields, "verdict");
  if (type == ActionType::kRebaseline || type == ActionType::kRetire)
    action.sensor = fields.required_text("sensor");
  if (type == ActionType::kMaintain || type == ActionType::kRelease)
    action.sensor = fields.text("sensor").value_or("");
  if (type == ActionType::kRebaseline)
    action.samples = fields.count("samples", kLeastTrainingRows, 1'000'000);
  if (type == ActionType::kAccept || action.verdict == Verdict::kNewNormal)
    action.samples = fields.count("samples", 100, 1'000'000);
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

Json record_of(const Action& action, const std::string& summary) {
  Json record{
      {"action", name_of(action.type)}, {"asset", action.asset}, {"by", action.by}, {"summary", summary}};
  if (!action.alert.empty()) record["id"] = action.alert;
  if (!action.sensor.empty()) record["sensor"] = action.sensor;
  if (action.verdict) record["verdict"] = name_of(*action.verdict);
  if (action.until) record["until"] = format_time(*action.until);
  if (!action.note.empty()) record["note"] = action.note;
  return record;
}

}  // namespace eigenwatch
