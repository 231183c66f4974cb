#include "store/alert_index.h"

#include "store/alert_fields.h"
#include "store/checkpoint.h"
#include "store/checksummed_file.h"
#include "store/event_fields.h"

namespace eigenwatch::stored {

void describe(auto& field, ResumeState& state) {
  field("notice", state.daemon_alert);
  field("next_sample", state.next_sample);
  field("last_sample", state.last_sample);
  field("alert", state.alert);
  field("fed", state.fed_assets);
}

void describe(auto& field, MaintenanceOrder& order) {
  field("by", order.by);
  field("until", order.until);
}

void describe(auto& field, AlertIndex::OpenAlert& alert) {
  field("dossier", alert.record);
  field("resume", alert.resume);
}

void describe(auto& field, AlertIndex::AssetAlerts& asset) {
  field("events", asset.events);
  field("last_sequence", asset.last_sequence);
  field("next_sample", asset.next_sample);
  field("last_sample", asset.last_sample);
  field("standing", asset.open_alerts);
  field("maintenance", asset.maintenance);
}

void describe(auto& field, AlertIndex& index) {
  field("seq", index.position.seq);
  field("hash", index.position.hash);
  field("sequence", index.sequence);
  field("accounts", index.assets);
  field("cleared", index.cleared);
}

}  // namespace eigenwatch::stored

namespace eigenwatch {
namespace {

constexpr std::string_view kAlertIndexKind = "eigenwatch ledger";
constexpr std::size_t kClearedKept = 500;

Path alert_index_file(const Path& state_dir) { return checkpoint_folder(state_dir) / "ledger"; }

}  // namespace

std::optional<std::string> AlertIndex::AssetAlerts::id_of(DaemonAlert kind) const {
  const auto found =
      std::ranges::find(open_alerts, kind, [](const OpenAlert& alert) { return alert.resume.daemon_alert; });
  return found == open_alerts.end() ? std::nullopt : std::optional(found->id());
}

const AlertIndex::AssetAlerts& AlertIndex::of(const std::string& asset) const {
  static const AssetAlerts none;
  const auto found = assets.find(asset);
  return found == assets.end() ? none : found->second;
}

const AlertRecord* AlertIndex::find(const std::string& id) const {
  for (const auto& [name, asset] : assets) {
    const auto found = std::ranges::find(asset.open_alerts, id, &OpenAlert::id);
    if (found != asset.open_alerts.end()) return &found->record;
  }
  const auto found = std::ranges::find(cleared.rbegin(), cleared.rend(), id, &AlertRecord::id);
  return found == cleared.rend() ? nullptr : &*found;
}

std::size_t AlertIndex::open_alert_count() const {
  std::size_t count = 0;
  for (const auto& [name, asset] : assets) count += asset.open_alerts.size();
  return count;
}

std::optional<PublishedEvent> AlertIndex::append(Json& record, Time now) {
  if (record["type"] != "alert") {
    apply(record);
    return std::nullopt;
  }
  PublishedEvent event = published_event_in(record);
  record["sequence"] = event.sequence = sequence + 1;
  if (event.asset_sequence == 0) {
    const AssetAlerts& asset = of(event.asset);
    record["asset_sequence"] = event.asset_sequence = asset.events + 1;
    const auto known = std::ranges::find(asset.open_alerts, event.id, &OpenAlert::id);
    if (known != asset.open_alerts.end() && known->record.is_shelved(now) &&
        !known->record.is_escalated_by(event))
      record["shelved"] = event.is_shelved = true;
  }
  apply_event(event, record);
  return event;
}

void AlertIndex::apply(const Json& record) {
  sequence = std::max(sequence, record.value("sequence", std::uint64_t{0}));  // even if the rest is damaged
  const Json& type = record.at("type");
  if (type == "alert") apply_event(published_event_in(record), record);
  if (type == "action") apply_action(record);
  if (type == "gap") apply_gap(record);
  if (type == "taken" || type == "left") apply_move(record);
}

void AlertIndex::apply_event(const PublishedEvent& event, const Json& record) {
  // The first release's records have no `resume`, and their alerts can only be closed.
  ResumeState resume =
      record.contains("resume") ? stored::parse<ResumeState>(record["resume"]) : ResumeState();
  sequence = std::max(sequence, event.sequence);
  AssetAlerts& asset = assets[event.asset];
  if (event.asset_sequence > 0) asset.events = event.asset_sequence;
  if (!resume.daemon_alert) asset.last_sequence = sequence;
  if (resume.last_sample) {
    asset.next_sample = resume.next_sample;
    asset.last_sample = resume.last_sample;
  }
  auto alert = std::ranges::find(asset.open_alerts, event.id, &OpenAlert::id);
  if (alert == asset.open_alerts.end()) alert = asset.open_alerts.emplace(alert);
  alert->record.add(event);
  alert->resume = std::move(resume);
  if (!alert->record.cleared) return;
  cleared.push_back(std::move(alert->record));
  asset.open_alerts.erase(alert);
  if (cleared.size() > kClearedKept) cleared.pop_front();
}

void AlertIndex::apply_action(const Json& record) {
  const ActionRecord done = action_record_in(record);
  const Action& action = done.action;
  if (const AlertRecord* alert = find(action.alert))
    const_cast<AlertRecord*>(alert)->add(done, stored::parse<Time>(record.at("logged")));
  if (action.type == ActionType::kMaintain)
    assets[action.asset].maintenance[action.sensor] = {action.by, action.until};
  if (action.type == ActionType::kRelease) assets[action.asset].maintenance.erase(action.sensor);
}

// Events that were published and then lost have used up their numbers.
void AlertIndex::apply_gap(const Json& record) {
  if (!record.contains("assets")) return;
  for (const auto& [name, last] : stored::parse<std::map<std::string, std::uint64_t>>(record["assets"]))
    assets[name].events = std::max(of(name).events, last);
}

// In a cluster, an asset's alerts come and go with it.
void AlertIndex::apply_move(const Json& record) {
  const std::string name = record.at("asset");
  assets.erase(name);
  std::erase_if(cleared, [&](const AlertRecord& alert) { return alert.diagnosis.asset == name; });
  if (record["type"] == "left") return;
  AlertIndex brought = alert_index_in(record.at("resume"));
  assets.merge(brought.assets);
  cleared.insert(cleared.end(), brought.cleared.begin(), brought.cleared.end());
  while (cleared.size() > kClearedKept) cleared.pop_front();
}

AlertIndex AlertIndex::part(const std::vector<std::string>& names, std::size_t most_cleared) const {
  AlertIndex result{.sequence = sequence};
  for (const std::string& name : names) {
    if (assets.contains(name)) result.assets[name] = of(name);
  }
  for (auto past = cleared.rbegin(); past != cleared.rend() && result.cleared.size() < most_cleared; ++past) {
    if (result.assets.contains(past->diagnosis.asset)) result.cleared.push_front(*past);
  }
  return result;
}

Json to_json(const ResumeState& state) { return stored::write(state); }

Json to_json(const AlertIndex& index) { return stored::write(index); }

AlertIndex alert_index_in(const Json& json) { return stored::parse<AlertIndex>(json); }

void save_alert_index(const Path& state_dir, const AlertIndex& index) {
  write_sealed(alert_index_file(state_dir), kAlertIndexKind, to_json(index), true);
}

AlertIndex load_alert_index(const Path& state_dir) {
  const std::optional<Json> json = read_sealed(alert_index_file(state_dir), kAlertIndexKind);
  return json ? alert_index_in(*json) : AlertIndex();
}

}  // namespace eigenwatch
