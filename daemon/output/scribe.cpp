#include "daemon/output/scribe.h"

#include <fmt/core.h>

#include <set>

#include "core/text.h"
#include "daemon/clock.h"
#include "daemon/journal.h"
#include "store/audit_log.h"
#include "store/dossier.h"
#include "store/event_json.h"

namespace eigenwatch {
namespace {

// The ledger numbers it.
Json alert_record(Json event, Json evidence, const Resumption& resumption) {
  Json record = audit_record("alert", wall_now(), numbered(std::move(event), 0, 0));
  record["evidence"] = std::move(evidence);
  record["resume"] = to_json(resumption);
  return record;
}

std::vector<Json> alone(Json record) {
  std::vector<Json> records;
  records.push_back(std::move(record));
  return records;
}

}  // namespace

void Scribe::announce(Event event, Resumption resumption) {
  const std::size_t bytes = event.readings.size() * 32;  // as text
  submit([event = std::move(event), resumption = std::move(resumption)](
             const Ledger&) { return alone(alert_record(to_json(event), evidence_of(event), resumption)); },
         bytes);
}

std::string Scribe::raise(Resumption notice, const std::string& subject, Time onset, std::string summary) {
  onset = std::chrono::floor<std::chrono::milliseconds>(onset);
  std::string id = alert_id(subject, onset, name_of(*notice.notice));
  announce({.id = id,
            .asset = subject,
            .time = wall_now(),
            .onset = onset,
            .cause = Cause::kData,
            .severity = Severity::kCritical,
            .summary = std::move(summary)},
           std::move(notice));
  return id;
}

void Scribe::close(std::function<bool(const std::string&, const Ledger::Standing&)> chooses,
                   std::string summary) {
  const auto clear_chosen = [chooses = std::move(chooses),
                             summary = std::move(summary)](const Ledger& ledger) {
    std::vector<Json> records;
    for (const auto& [name, account] : ledger.accounts) {
      for (const Ledger::Standing& alert : account.standing) {
        if (!chooses(name, alert)) continue;
        Json event = diagnosis_in(alert.dossier);
        event.update(
            {{"event", name_of(Change::kCleared)}, {"time", format_time(wall_now())}, {"summary", summary}});
        records.push_back(alert_record(std::move(event), Json::object(), {alert.resumption.notice}));
      }
    }
    return records;
  };
  submit(clear_chosen, 0);
}

void Scribe::close(const std::string& subject, const std::string& id, std::string summary) {
  close([=](const std::string& name,
            const Ledger::Standing& alert) { return name == subject && alert.id() == id; },
        std::move(summary));
}

void Scribe::close_orphans(const std::vector<std::string>& assets, std::vector<std::string> inputs) {
  close(
      [known = std::set(assets.begin(), assets.end()), inputs = std::move(inputs)](
          const std::string& name, const Ledger::Standing& alert) {
        return !known.contains(name) && !(std::ranges::count(inputs, name) > 0 && alert.resumption.notice);
      },
      "It is no longer watched.");
}

void Scribe::enter(Json record) {
  submit([record = std::move(record)](const Ledger&) { return alone(record); }, 0);
}

void Scribe::record(std::string_view type, const Json& fields) {
  enter(audit_record(type, wall_now(), fields));
}

void Scribe::record_action(const Action& action, const std::string& summary) {
  log_info(fmt::format("{}: {} by {}: {}", action.asset, name_of(action.verb), action.by, summary));
  record("action", record_of(action, summary));
}

}  // namespace eigenwatch
