#include "store/ledger.h"

#include "store/alert_fields.h"
#include "store/checkpoint.h"
#include "store/dossier.h"
#include "store/sealed_file.h"

namespace eigenwatch::stored {

void describe(auto& field, Resumption& resumption) {
  field("notice", resumption.notice);
  field("next_sample", resumption.next_sample);
  field("last_sample", resumption.last_sample);
  field("alert", resumption.alert);
  field("fed", resumption.fed);
}

void describe(auto& field, Ledger::Standing& standing) {
  field("dossier", standing.dossier);
  field("resume", standing.resumption);
}

void describe(auto& field, Ledger::Account& account) {
  field("events", account.events);
  field("last_sequence", account.last_sequence);
  field("next_sample", account.next_sample);
  field("last_sample", account.last_sample);
  field("standing", account.standing);
  field("maintenance", account.maintenance);
}

void describe(auto& field, Ledger& ledger) {
  field("seq", ledger.place.seq);
  field("hash", ledger.place.hash);
  field("sequence", ledger.sequence);
  field("accounts", ledger.accounts);
  field("cleared", ledger.cleared);
}

}  // namespace eigenwatch::stored

namespace eigenwatch {
namespace {

constexpr std::string_view kLedgerKind = "eigenwatch ledger";
constexpr std::size_t kClearedKept = 500;

Path ledger_file(const Path& state_dir) { return checkpoint_folder(state_dir) / "ledger"; }

}  // namespace

Json to_json(const Resumption& resumption) { return stored::write(resumption); }

Json to_json(const Ledger& ledger) { return stored::write(ledger); }

Ledger ledger_in(const Json& json) {
  Ledger ledger;
  stored::read(json, ledger);
  return ledger;
}

Json event_in(Json record) {
  for (const char* key : {"seq", "format", "type", "logged", "evidence", "resume", "prev", "mac", "hash"})
    record.erase(key);
  return record;
}

std::optional<std::string> Ledger::Account::id_of(Notice notice) const {
  const auto found =
      std::ranges::find(standing, notice, [](const Standing& one) { return one.resumption.notice; });
  return found == standing.end() ? std::nullopt : std::optional(found->id());
}

const Ledger::Account& Ledger::account(const std::string& name) const {
  static const Account none;
  const auto found = accounts.find(name);
  return found == accounts.end() ? none : found->second;
}

const Json* Ledger::dossier(const std::string& id) const {
  for (const auto& [name, account] : accounts) {
    const auto found = std::ranges::find(account.standing, id, &Standing::id);
    if (found != account.standing.end()) return &found->dossier;
  }
  const auto found =
      std::find_if(cleared.rbegin(), cleared.rend(), [&](const Json& one) { return one["id"] == id; });
  return found == cleared.rend() ? nullptr : &*found;
}

void Ledger::enter_event(const Json& record) {
  Account& account = accounts[record.at("asset")];
  account.events = record.value("asset_sequence", account.events);
  Resumption resumption;
  // Before 0.2.0 records had none, and those alerts can only be closed.
  if (record.contains("resume")) stored::read(record["resume"], resumption);
  if (!resumption.notice) account.last_sequence = sequence;
  if (resumption.last_sample) {
    account.next_sample = resumption.next_sample;
    account.last_sample = resumption.last_sample;
  }
  for (const char* key : {"event", "time", "cause", "severity", "summary"})
    stored::require(record.at(key).is_string(), "an event");
  auto alert = std::ranges::find(account.standing, record.at("id").get<std::string>(), &Standing::id);
  if (alert == account.standing.end()) alert = account.standing.emplace(alert);
  add_event(alert->dossier, event_in(record));
  alert->resumption = std::move(resumption);
  if (alert->dossier["cleared"].is_null()) return;
  cleared.push_back(std::move(alert->dossier));
  account.standing.erase(alert);
  if (cleared.size() > kClearedKept) cleared.pop_front();
}

void Ledger::enter_action(const Json& record) {
  if (const Json* about = dossier(record.value("id", ""))) add_action(const_cast<Json&>(*about), record);
  const std::string sensor = record.value("sensor", "");
  if (record.at("action") == "maintain") {
    accounts[record.at("asset")].maintenance[sensor] = {{"by", record.at("by")},
                                                        {"until", record.value("until", Json())}};
  } else if (record["action"] == "release") {
    accounts[record.at("asset")].maintenance.erase(sensor);
  }
}

// In a fleet, an asset's account comes and goes with it.
void Ledger::enter_move(const Json& record) {
  accounts.erase(record.at("asset"));
  std::erase_if(cleared, [&](const Json& dossier) { return dossier["asset"] == record["asset"]; });
  if (record["type"] == "left") return;
  Ledger brought = ledger_in(record.at("resume"));
  accounts.merge(brought.accounts);
  cleared.insert(cleared.end(), brought.cleared.begin(), brought.cleared.end());
  while (cleared.size() > kClearedKept) cleared.pop_front();
}

Ledger Ledger::part(const std::vector<std::string>& names, std::size_t most_cleared) const {
  Ledger result{.sequence = sequence};
  for (const std::string& name : names) {
    if (accounts.contains(name)) result.accounts[name] = account(name);
  }
  for (auto past = cleared.rbegin(); past != cleared.rend() && result.cleared.size() < most_cleared; ++past) {
    if (result.accounts.contains((*past)["asset"])) result.cleared.push_front(*past);
  }
  return result;
}

void Ledger::number(Json& record, Time now) const {
  if (record["type"] != "alert") return;
  record["sequence"] = sequence + 1;
  if (record["asset_sequence"] != 0) return;
  const Account& own = account(record["asset"]);
  record["asset_sequence"] = own.events + 1;
  const auto known = std::ranges::find(own.standing, record["id"].get<std::string>(), &Standing::id);
  if (known != own.standing.end() && is_shelved(known->dossier, now) && !is_worse(record, known->dossier))
    record["shelved"] = true;
}

void Ledger::enter(const Json& record) {
  sequence = std::max(sequence, record.value("sequence", std::uint64_t{0}));  // a gap has one too
  if (record["type"] == "alert") enter_event(record);
  if (record["type"] == "action") enter_action(record);
  if (record["type"] == "taken" || record["type"] == "left") enter_move(record);
}

void save_ledger(const Path& state_dir, const Ledger& ledger) {
  write_sealed(ledger_file(state_dir), kLedgerKind, to_json(ledger), true);
}

Ledger load_ledger(const Path& state_dir) {
  const std::optional<Json> json = read_sealed(ledger_file(state_dir), kLedgerKind);
  return json ? ledger_in(*json) : Ledger();
}

}  // namespace eigenwatch
