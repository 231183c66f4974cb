#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/monitor/recollection.h"
#include "store/audit_format.h"

namespace eigenwatch {

// The daemon's own alerts, which no monitor raises.
enum class Notice { kUnheard, kDamagedModel };
template <>
inline constexpr auto kNames<Notice> = std::to_array<std::string_view>({"unheard", "damaged_model"});

// What an alert's audit record adds to its event, so that a restart can take up from there.
struct Resumption {
  std::optional<Notice> notice;
  SampleNumber next_sample = 0;
  std::optional<Time> last_sample;
  std::optional<Recollection> alert;  // while it stands
  std::vector<std::string> fed;       // by a dead input
};
Json to_json(const Resumption& resumption);

// What the audit log adds up to: which alerts stand, what people have decided, and how far the events have
// been numbered.
struct Ledger {
  struct Standing {  // NOLINT(bugprone-exception-escape): an empty Json cannot throw
    Json dossier;
    Resumption resumption;

    [[nodiscard]] std::string id() const { return dossier["id"]; }
  };
  struct Account {
    std::uint64_t events = 0;
    std::uint64_t last_sequence = 0;  // of its monitor's last event, which came with this sample:
    SampleNumber next_sample = 0;
    std::optional<Time> last_sample;
    std::vector<Standing> standing;           // oldest first
    std::map<std::string, Json> maintenance;  // who ordered it and until when, by sensor, or "" for all

    [[nodiscard]] std::optional<std::string> id_of(Notice notice) const;
  };

  Link place;  // the last record that it takes in
  std::uint64_t sequence = 0;
  std::map<std::string, Account> accounts;  // by asset, or by input
  std::deque<Json> cleared;                 // the last alerts' dossiers, oldest first

  // Empty for one that has had no event.
  [[nodiscard]] const Account& account(const std::string& name) const;

  // Of an alert that stands, or was among the last to clear. Otherwise null.
  [[nodiscard]] const Json* dossier(const std::string& id) const;

  // Makes an alert's record the next: gives it its numbers, and says if the alert is shelved. One that has
  // its number among its asset's keeps that.
  void number(Json& record, Time now) const;

  void enter(const Json& record);

  // The part that concerns these assets or inputs.
  [[nodiscard]] Ledger part(const std::vector<std::string>& names, std::size_t most_cleared) const;

 private:
  void enter_event(const Json& record);
  void enter_action(const Json& record);
  void enter_move(const Json& record);
};

Json to_json(const Ledger& ledger);
Ledger ledger_in(const Json& json);

// The event of an alert's audit record, as it was published.
Json event_in(Json record);

void save_ledger(const Path& state_dir, const Ledger& ledger);

// The ledger's checkpoint, or an empty ledger. Throws a NewerFormat, or an Error if it is damaged.
Ledger load_ledger(const Path& state_dir);

}  // namespace eigenwatch
