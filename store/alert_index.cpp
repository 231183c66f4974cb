#include "store/alert_index.h"

#include "store/alert_fields.h"
#include "store/alert_record.h"
#include "store/checkpoint.h"
#include "store/checksummed_file.h"

namespace eigenwatch::stored {

void describe(auto& field, ResumeState& resume_state) {
  field("notice", resume_state.daemon_alert);
  field("next_sample", resume_state.next_sample);
  field("last_sample", resume_state.last_sample);
  field("alert", resume_state.alert);
  field("fed", resume_state.fed);
}

void describe(auto& field, AlertIndex::OpenAlert& open_alerts) {
  field("dossier", open_alerts.alert_record);
  field("resume", open_alerts.resume_state);
}

void describe(auto& field, AlertIndex::AssetAlerts& asset_alerts) {
  field("events", asset_alerts.events);
  field("last_sequence", asset_alerts.last_sequence);
  field("next_sample", asset_alerts.next_sample);
  field("last_sample", asset_alerts.last_sample);
  field("standing", asset_alerts.open_alerts);
  field("maintenance", asset_alerts.maintenance);
}

void describe(auto& field, AlertIndex& alert_index) {
  field("seq", alert_index.place.seq);
  field("hash", alert_index.place.hash);
  field("sequence", alert_index.sequence);
  field("accounts", alert_index.by_subject);
  field("cleared", alert_index.cleared);
}

}  // namespace eigenwatch::stored

namespace eigenwatch {
namespace {

constexpr std::string_view kAlertIndexKind = "eigenwatch ledger";
constexpr std::size_t kClearedKept = 500;

Path alert_index_file(const Path& state_dir) { return checkpoint_folder(state_dir) / "ledger"; }

}  // namespace

Json to_json(const ResumeState& resume_state) { return stored::write(resume_state); }

Json to_json(const AlertIndex& alert_index) { return stored::write(alert_index); }

AlertIndex alert_index_in(const Json& json) {
  AlertIndex alert_index;
  stored::read(json, alert_index);
  return alert_index;
}

Json event_in(Json record) {
  for (const char* key : {"seq", "format", "type", "logged", "evidence", "resume", "prev", "mac", "hash"})
    record.erase(key);
  return record;
}

std::optional<std::string> AlertIndex::AssetAlerts::id_of(DaemonAlert daemon_alert) const {
  const auto found = std::ranges::find(open_alerts, daemon_alert,
                                       [](const OpenAlert& one) { return one.resume_state.daemon_alert; });
  return found == open_alerts.end() ? std::nullopt : std::optional(found->id());
}

const AlertIndex::AssetAlerts& AlertIndex::asset_alerts(const std::string& name) const {
  static const AssetAlerts none;
  const auto found = by_subject.find(name);
  return found == by_subject.end() ? none : found->second;
}

const Json* AlertIndex::alert_record(const std::string& id) const {
  for (const auto& [name, asset_alerts] : by_subject) {
    const auto found = std::ranges::find(asset_alerts.open_alerts, id, &OpenAlert::id);
    if (found != asset_alerts.open_alerts.end()) return &found->alert_record;
  }
  const auto found =
      std::find_if(cleared.rbegin(), cleared.rend(), [&](const Json& one) { return one["id"] == id; });
  return found == cleared.rend() ? nullptr : &*found;
}

void AlertIndex::enter_event(const Json& record) {
  AssetAlerts& asset_alerts = by_subject[record.at("asset")];
  asset_alerts.events = record.value("asset_sequence", asset_alerts.events);
  ResumeState resume_state;
  // Before 0.2.0 records had none, and those alerts can only be closed.
  if (record.contains("resume")) stored::read(record["resume"], resume_state);
  if (!resume_state.daemon_alert) asset_alerts.last_sequence = sequence;
  if (resume_state.last_sample) {
    asset_alerts.next_sample = resume_state.next_sample;
    asset_alerts.last_sample = resume_state.last_sample;
  }
  for (const char* key : {"event", "time", "cause", "severity", "summary"})
    stored::require(record.at(key).is_string(), "an event");
  auto alert =
      std::ranges::find(asset_alerts.open_alerts, record.at("id").get<std::string>(), &OpenAlert::id);
  if (alert == asset_alerts.open_alerts.end()) alert = asset_alerts.open_alerts.emplace(alert);
  add_event(alert->alert_record, event_in(record));
  alert->resume_state = std::move(resume_state);
  if (alert->alert_record["cleared"].is_null()) return;
  cleared.push_back(std::move(alert->alert_record));
  asset_alerts.open_alerts.erase(alert);
  if (cleared.size() > kClearedKept) cleared.pop_front();
}

void AlertIndex::enter_action(const Json& record) {
  if (const Json* about = alert_record(record.value("id", ""))) add_action(const_cast<Json&>(*about), record);
  const std::string sensor = record.value("sensor", "");
  if (record.at("action") == "maintain") {
    by_subject[record.at("asset")].maintenance[sensor] = {{"by", record.at("by")},
                                                          {"until", record.value("until", Json())}};
  } else if (record["action"] == "release") {
    by_subject[record.at("asset")].maintenance.erase(sensor);
  }
}

// In a fleet, an asset's account comes and goes with it.
void AlertIndex::enter_move(const Json& record) {
  by_subject.erase(record.at("asset"));
  std::erase_if(cleared, [&](const Json& alert_record) { return alert_record["asset"] == record["asset"]; });
  if (record["type"] == "left") return;
  AlertIndex brought = alert_index_in(record.at("resume"));
  by_subject.merge(brought.by_subject);
  cleared.insert(cleared.end(), brought.cleared.begin(), brought.cleared.end());
  while (cleared.size() > kClearedKept) cleared.pop_front();
}

AlertIndex AlertIndex::part(const std::vector<std::string>& names, std::size_t most_cleared) const {
  AlertIndex result{.sequence = sequence};
  for (const std::string& name : names) {
    if (by_subject.contains(name)) result.by_subject[name] = asset_alerts(name);
  }
  for (auto past = cleared.rbegin(); past != cleared.rend() && result.cleared.size() < most_cleared; ++past) {
    if (result.by_subject.contains((*past)["asset"])) result.cleared.push_front(*past);
  }
  return result;
}

void AlertIndex::number(Json& record, Time now) const {
  if (record["type"] != "alert") return;
  record["sequence"] = sequence + 1;
  if (record["asset_sequence"] != 0) return;
  const AssetAlerts& own = asset_alerts(record["asset"]);
  record["asset_sequence"] = own.events + 1;
  const auto known = std::ranges::find(own.open_alerts, record["id"].get<std::string>(), &OpenAlert::id);
  if (known != own.open_alerts.end() && is_shelved(known->alert_record, now) &&
      !is_worse(record, known->alert_record))
    record["shelved"] = true;
}

void AlertIndex::enter(const Json& record) {
  sequence = std::max(sequence, record.value("sequence", std::uint64_t{0}));  // a gap has one too
  if (record["type"] == "alert") enter_event(record);
  if (record["type"] == "action") enter_action(record);
  if (record["type"] == "taken" || record["type"] == "left") enter_move(record);
}

void save_alert_index(const Path& state_dir, const AlertIndex& alert_index) {
  write_sealed(alert_index_file(state_dir), kAlertIndexKind, to_json(alert_index), true);
}

AlertIndex load_alert_index(const Path& state_dir) {
  const std::optional<Json> json = read_sealed(alert_index_file(state_dir), kAlertIndexKind);
  return json ? alert_index_in(*json) : AlertIndex();
}

}  // namespace eigenwatch
