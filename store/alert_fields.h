#pragma once

#include "core/monitor/alert_snapshot.h"
#include "store/checkpoint_migration.h"
#include "store/fields.h"

// A standing alert's inner state, as audit records and checkpoints hold it.
namespace eigenwatch::stored {

void describe(auto& field, Baseline& baseline) {
  field("average", baseline.average);
  field("mode", baseline.mode);
  field("sample", baseline.sample);
  field("chart", baseline.chart);
}

void describe(auto& field, SpanError& span) {
  field("slope", span.slope);
  field("intercept", span.intercept);
}

void describe(auto& field, SensorFault& fault) {
  field("sensor", fault.sensor);
  field("lookalikes", fault.lookalikes);
  field("fault", fault.fault);
  field("onset", fault.onset);
  field("size", fault.size);
  field("earlier_offset", fault.earlier_offset);
  field("sharp", fault.is_sharp);
  field("proven", fault.is_proven);
  field("plain", fault.is_plain);
  field("scored", fault.is_scored);
  field("noise", fault.noise);
  field("baseline", fault.baseline);
  field("span", fault.span);
  field("calm", fault.calm);
}

void describe(auto& field, DataFault& fault) {
  field("fault", fault.fault);
  field("sensors", fault.sensors);
  field("stale", fault.is_stale);
}

void describe(auto& field, Effect& effect) {
  field("sensor", effect.sensor);
  field("size", effect.size);
}

void describe(auto& field, AssetChange& change) {
  field("regime", change.is_regime);
  field("effects", change.effects);
  field("baseline", change.baseline);
  field("driver_outside", change.driver_outside);
  field("involved", change.involved);
  field("moved", change.moved);
  field("abrupt", change.is_abrupt);
  field("calm", change.calm);
}

void describe(auto& field, ConstantMoved& moved) {
  field("sensor", moved.sensor);
  field("moves", moved.moves);
}

void describe(auto& field, UnknownMode& unknown) { field("sensor", unknown.sensor); }
void describe(auto& /*field*/, Silence& /*silence*/) {}
void describe(auto& /*field*/, SlowInput& /*slow*/) {}

// The finding is stored under the name of its kind.
template <typename Kind>
bool describe_finding(auto& field, std::string_view key, Finding& finding) {
  if (field.kReading && field.json.contains(key)) finding = Kind();
  auto* own = field.kReading && !field.json.contains(key) ? nullptr : std::get_if<Kind>(&finding);
  if (own != nullptr) field(key, *own);
  return own != nullptr;
}

void describe(auto& field, Alert& alert) {
  if (field.kReading && is_format_1_alert(field.json)) {
    alert = migrate_alert(field.json);
    return;
  }
  field("id", alert.id);
  require(describe_finding<SensorFault>(field, "sensor_fault", alert.finding) ||
              describe_finding<DataFault>(field, "data_fault", alert.finding) ||
              describe_finding<AssetChange>(field, "asset_change", alert.finding) ||
              describe_finding<ConstantMoved>(field, "constant_moved", alert.finding) ||
              describe_finding<UnknownMode>(field, "unknown_mode", alert.finding) ||
              describe_finding<Silence>(field, "silence", alert.finding) ||
              describe_finding<SlowInput>(field, "slow_input", alert.finding),
          "an alert of a known kind");
  field("severity", alert.severity);
  field("was_warning", alert.was_warning);
  field("onset", alert.onset);
  field("raised", alert.raised);
  field("confirmed", alert.confirmed);
  field("next_review", alert.next_review);
  field("recovered", alert.recovered);
  field("linger", alert.linger);
}

void describe(auto& field, AlertSnapshot& snapshot) {
  describe(field, snapshot.alert);
  field("names", snapshot.names);
}

}  // namespace eigenwatch::stored
