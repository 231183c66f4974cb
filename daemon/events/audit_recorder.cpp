#include "daemon/events/audit_recorder.h"

#include <fmt/core.h>

#include <set>

#include "core/text.h"
#include "io/clock.h"
#include "io/log.h"
#include "store/alert_record.h"
#include "store/audit_log.h"
#include "store/event_json.h"

namespace eigenwatch {
namespace {

// The alert index numbers it.
Json audit_record_of(Json event, Json evidence, const ResumeState& resume_state) {
  Json record = audit_record("alert", wall_now(), numbered(std::move(event), 0, 0));
  record["evidence"] = std::move(evidence);
  record["resume"] = to_json(resume_state);
  return record;
}

std::vector<Json> alone(Json record) {
  std::vector<Json> records;
  records.push_back(std::move(record));
  return records;
}

}  // namespace

void AuditRecorder::record_event(Event event, ResumeState resume_state) {
  const std::size_t bytes = event.readings.size() * 32;  // as text
  submit(
      [event = std::move(event), resume_state = std::move(resume_state)](const AlertIndex&) {
        return alone(audit_record_of(to_json(event), evidence_of(event), resume_state));
      },
      bytes);
}

std::string AuditRecorder::raise(ResumeState daemon_alert, const std::string& subject, Time onset,
                                 std::string summary) {
  onset = std::chrono::floor<std::chrono::milliseconds>(onset);
  std::string id = alert_id(subject, onset, name_of(*daemon_alert.daemon_alert));
  record_event({.id = id,
                .asset = subject,
                .time = wall_now(),
                .onset = onset,
                .cause = Cause::kData,
                .severity = Severity::kCritical,
                .summary = std::move(summary)},
               std::move(daemon_alert));
  return id;
}

void AuditRecorder::close(std::function<bool(const std::string&, const AlertIndex::OpenAlert&)> chooses,
                          std::string summary) {
  const auto clear_chosen = [chooses = std::move(chooses),
                             summary = std::move(summary)](const AlertIndex& alert_index) {
    std::vector<Json> records;
    for (const auto& [name, asset_alerts] : alert_index.by_subject) {
      for (const AlertIndex::OpenAlert& alert : asset_alerts.open_alerts) {
        if (!chooses(name, alert)) continue;
        Json event = diagnosis_in(alert.alert_record);
        event.update(
            {{"event", name_of(Change::kCleared)}, {"time", format_time(wall_now())}, {"summary", summary}});
        records.push_back(
            audit_record_of(std::move(event), Json::object(), {alert.resume_state.daemon_alert}));
      }
    }
    return records;
  };
  submit(clear_chosen, 0);
}

void AuditRecorder::close(const std::string& subject, const std::string& id, std::string summary) {
  close([=](const std::string& name,
            const AlertIndex::OpenAlert& alert) { return name == subject && alert.id() == id; },
        std::move(summary));
}

void AuditRecorder::close_orphans(const std::vector<std::string>& assets, std::vector<std::string> inputs) {
  close(
      [known = std::set(assets.begin(), assets.end()), inputs = std::move(inputs)](
          const std::string& name, const AlertIndex::OpenAlert& alert) {
        return !known.contains(name) &&
               !(std::ranges::count(inputs, name) > 0 && alert.resume_state.daemon_alert);
      },
      "It is no longer watched.");
}

void AuditRecorder::enter(Json record) {
  submit([record = std::move(record)](const AlertIndex&) { return alone(record); }, 0);
}

void AuditRecorder::record(std::string_view type, const Json& fields) {
  enter(audit_record(type, wall_now(), fields));
}

void AuditRecorder::record_action(const Action& action, const std::string& summary) {
  log_info(fmt::format("{}: {} by {}: {}", action.asset, name_of(action.type), action.by, summary));
  record("action", record_of(action, summary));
}

}  // namespace eigenwatch
