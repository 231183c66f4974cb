#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/monitor/alert_snapshot.h"
#include "store/audit_format.h"

namespace eigenwatch {

// The daemon's own alerts, which no monitor raises.
enum class DaemonAlert { kUnheard, kDamagedModel };
template <>
inline constexpr auto kNames<DaemonAlert> = std::to_array<std::string_view>({"unheard", "damaged_model"});

// What an alert's audit record adds to its event, so that a restart can take up from there.
struct ResumeState {
  std::optional<DaemonAlert> daemon_alert;
  SampleNumber next_sample = 0;
  std::optional<Time> last_sample;
  std::optional<AlertSnapshot> alert;  // while it stands
  std::vector<std::string> fed;        // by a dead input
};
Json to_json(const ResumeState& resume_state);

// What the audit log adds up to: which alerts stand, what people have decided, and how far the events have
// been numbered.
struct AlertIndex {
  struct OpenAlert {  // NOLINT(bugprone-exception-escape): an empty Json cannot throw
    Json alert_record;
    ResumeState resume_state;

    [[nodiscard]] std::string id() const { return alert_record["id"]; }
  };
  struct AssetAlerts {
    std::uint64_t events = 0;
    std::uint64_t last_sequence = 0;  // of its monitor's last event, which came with this sample:
    SampleNumber next_sample = 0;
    std::optional<Time> last_sample;
    std::vector<OpenAlert> open_alerts;       // oldest first
    std::map<std::string, Json> maintenance;  // who ordered it and until when, by sensor, or "" for all

    [[nodiscard]] std::optional<std::string> id_of(DaemonAlert daemon_alert) const;
  };

  ChainPosition place;  // the last record that it takes in
  std::uint64_t sequence = 0;
  std::map<std::string, AssetAlerts> by_subject;  // by asset, or by input
  std::deque<Json> cleared;                       // the last alerts' alert records, oldest first

  // Empty for one that has had no event.
  [[nodiscard]] const AssetAlerts& asset_alerts(const std::string& name) const;

  // Of an alert that stands, or was among the last to clear. Otherwise null.
  [[nodiscard]] const Json* alert_record(const std::string& id) const;

  // Makes an alert's record the next: gives it its numbers, and says if the alert is shelved. One that has
  // its number among its asset's keeps that.
  void number(Json& record, Time now) const;

  void enter(const Json& record);

  // The part that concerns these assets or inputs.
  [[nodiscard]] AlertIndex part(const std::vector<std::string>& names, std::size_t most_cleared) const;

 private:
  void enter_event(const Json& record);
  void enter_action(const Json& record);
  void enter_move(const Json& record);
};

Json to_json(const AlertIndex& alert_index);
AlertIndex alert_index_in(const Json& json);

// The event of an alert's audit record, as it was published.
Json event_in(Json record);

void save_alert_index(const Path& state_dir, const AlertIndex& alert_index);

// The alert index's checkpoint, or an empty alert index. Throws a NewerFormat, or an Error if it is damaged.
AlertIndex load_alert_index(const Path& state_dir);

}  // namespace eigenwatch
