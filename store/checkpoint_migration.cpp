#include "store/checkpoint_migration.h"

#include "core/tuning.h"
#include "store/fields.h"

namespace eigenwatch {
namespace {

template <typename T>
T member(const Json& json, std::string_view key) {
  T value{};
  stored::Reader{json}(key, value);
  return value;
}

Finding migrate_disagreement(const Json& old, std::size_t sensor) {
  const auto accusation = member<Json>(old, "accusation");
  const Fault fault = member<std::optional<Fault>>(accusation, "fault").value_or(Fault::kBias);
  if (fault == Fault::kStuck) return DataFault{fault, {sensor}, member<bool>(old, "stale")};
  return SensorFault{.sensor = sensor,
                     .lookalikes = member<SensorSet>(accusation, "lookalikes"),
                     .fault = fault,
                     .onset = member<SampleNumber>(accusation, "onset"),
                     .size = member<double>(accusation, "size"),
                     .earlier_offset = member<double>(accusation, "baseline"),
                     .is_sharp = member<bool>(accusation, "sharp"),
                     .is_scored = true,
                     .noise = 1};
}

Finding migrate_finding(const Json& old) {
  const auto topic = member<std::string>(old, "topic");
  const auto sensors = member<SensorSet>(old, "sensors");
  if (topic == "silence") return Silence();
  if (topic == "slow_input") return SlowInput();
  if (topic == "process" || topic == "operating_point" || topic == "driver_range") {
    AssetChange change{.is_regime = topic != "process", .is_abrupt = topic != "driver_range"};
    for (const std::size_t sensor : sensors) change.effects.push_back({sensor, kNoValue});
    return change;
  }
  stored::require(!sensors.empty(), "an alert on a sensor");
  if (topic == "disagreement") return migrate_disagreement(old, sensors.front());
  if (topic == "constant_moved") return ConstantMoved{sensors.front()};
  if (topic == "unknown_mode") return UnknownMode{sensors.front()};
  const std::optional<Fault> fault = topic == "impossible" ? Fault::kRange : from_name<Fault>(topic);
  if (!fault) throw Error("should be an alert of a known kind");
  return DataFault{*fault, sensors};
}

}  // namespace

Alert migrate_alert(const Json& old) {
  Alert alert{.id = member<std::string>(old, "id"),
              .finding = migrate_finding(old),
              .severity = Severity::kAdvisory,
              .onset = member<Time>(old, "onset_time"),
              .raised = member<SampleNumber>(old, "noticed")};
  if (old.contains("confirmed")) alert.confirmed = member<SampleNumber>(old, "confirmed");
  if (alert.cause() != Cause::kRegime)
    alert.severity = alert.as<Silence>() != nullptr ? Severity::kCritical : Severity::kWarning;
  alert.was_warning = alert.severity > Severity::kAdvisory;
  return alert;
}

Json migrate_monitor(const Json& old) {
  const auto part = [&](std::string_view key) { return member<Json>(old, key); };
  Json data = part("tallies");
  data["records"] = member<Json>(data, "rare");
  for (Json& record : data["records"]) record["hold_limit"] = 0;

  // The charts' windows are empty, so a warning is given time to be confirmed.
  Json alerts = part("alerts");
  for (Json& alert : alerts)
    alert["confirmed"] = member<SampleNumber>(part("history"), "end") + tuning::kLapse;
  return {{"timing",
           {{"last_time", part("last_time")},
            {"last_step_ns", part("last_step_ns")},
            {"slow_steps", part("slow_steps")},
            {"gap_excused", part("gap_excused")}}},
          {"gate", part("gate")},
          {"mode", part("mode")},
          {"data", data},
          {"history", part("history")},
          {"scores", part("trail")},
          {"noise", nullptr},
          {"jumps", Json::array()},
          {"relations",
           {{"recent", 1}, {"usual", 1}, {"recent_distance", 1}, {"usual_distance", 1}, {"count", 0}}},
          {"charts", Json::array()},
          {"asset", {{"excess", 0}, {"since", 0}}},
          {"alerts", {{"open", alerts}, {"recent_ids", part("recent_ids")}, {"cleared", Json::array()}}},
          {"rebaselining", part("rebaselining")}};
}

}  // namespace eigenwatch
