#include "daemon/events/audit_recorder.h"

#include <fmt/core.h>

#include <set>

#include "io/log.h"
#include "store/audit_log.h"
#include "store/event_json.h"

namespace eigenwatch {
namespace {

// The alert index gives it its numbers.
Json event_record(const PublishedEvent& event, Time now, Json evidence, const ResumeState& resume) {
  Json record = audit_record("alert", now, numbered(to_json(event), 0, 0));
  record["evidence"] = std::move(evidence);
  record["resume"] = to_json(resume);
  return record;
}

Json clear_of(const AlertIndex::OpenAlert& alert, Time now, const std::string& reason) {
  return clearing_record(alert.record.diagnosis, now, reason, {alert.resume.daemon_alert});
}

std::vector<Json> only(Json record) {
  std::vector<Json> records;
  records.push_back(std::move(record));
  return records;
}

}  // namespace

Json clearing_record(PublishedEvent last, Time now, std::string reason, const ResumeState& resume) {
  last.change = Change::kCleared;
  last.time = now;
  last.summary = std::move(reason);
  return event_record(last, now, Json::object(), resume);
}

void AuditRecorder::record_event(Event event, ResumeState resume) {
  const std::size_t bytes = event.readings.size() * 32;  // as text
  submit(
      [this, event = std::move(event), resume = std::move(resume)](const AlertIndex&) {
        return only(event_record(to_published(event), clock_.wall(), evidence_of(event), resume));
      },
      bytes);
}

std::string AuditRecorder::raise(ResumeState resume, const std::string& subject, Time onset,
                                 std::string summary) {
  onset = std::chrono::floor<std::chrono::milliseconds>(onset);
  std::string id = alert_id(subject, onset, name_of(*resume.daemon_alert));
  record_event({.id = id,
                .asset = subject,
                .time = clock_.wall(),
                .onset = onset,
                .cause = Cause::kData,
                .severity = Severity::kCritical,
                .summary = std::move(summary)},
               std::move(resume));
  return id;
}

void AuditRecorder::clear_if(std::string subject, std::function<bool(const AlertIndex::OpenAlert&)> is_chosen,
                             std::string reason) {
  submit(
      [this, subject = std::move(subject), is_chosen = std::move(is_chosen),
       reason = std::move(reason)](const AlertIndex& index) {
        std::vector<Json> records;
        for (const AlertIndex::OpenAlert& alert : index.of(subject).open_alerts) {
          if (is_chosen(alert)) records.push_back(clear_of(alert, clock_.wall(), reason));
        }
        return records;
      },
      0);
}

void AuditRecorder::clear(const std::string& subject, const std::string& id, std::string reason) {
  clear_if(
      subject, [id](const AlertIndex::OpenAlert& alert) { return alert.id() == id; }, std::move(reason));
}

void AuditRecorder::clear_monitor_alerts(const std::string& asset, std::string reason) {
  clear_if(
      asset, [](const AlertIndex::OpenAlert& alert) { return !alert.resume.daemon_alert; },
      std::move(reason));
}

void AuditRecorder::clear_all_except(const std::vector<std::string>& assets,
                                     std::vector<std::string> inputs) {
  submit(
      [this, kept = std::set(assets.begin(), assets.end()),
       inputs = std::move(inputs)](const AlertIndex& index) {
        std::vector<Json> records;
        for (const auto& [name, subject] : index.assets) {
          for (const AlertIndex::OpenAlert& alert : subject.open_alerts) {
            const bool is_of_input = alert.resume.daemon_alert && std::ranges::count(inputs, name) > 0;
            if (!kept.contains(name) && !is_of_input)
              records.push_back(clear_of(alert, clock_.wall(), "It is no longer watched."));
          }
        }
        return records;
      },
      0);
}

void AuditRecorder::append(Json record) {
  submit([record = std::move(record)](const AlertIndex&) { return only(record); }, 0);
}

void AuditRecorder::record(std::string_view type, const Json& fields) {
  append(audit_record(type, clock_.wall(), fields));
}

void AuditRecorder::record_action(const Action& action, const std::string& summary) {
  log_info(fmt::format("{}: {} by {}: {}", action.asset, name_of(action.type), action.by, summary));
  record("action", to_json(ActionRecord{action, summary}));
}

void AuditRecorder::record_refused_checkpoint(const std::string& asset, std::string_view cause) {
  const std::string summary =
      fmt::format("{}. Its alerts come from the audit log, and its learning starts again.", cause);
  log_warning(asset + ": " + summary);
  record("checkpoint_refused", {{"asset", asset}, {"summary", summary}});
}

}  // namespace eigenwatch
