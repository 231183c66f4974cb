#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/monitor/alert_snapshot.h"
#include "store/alert_record.h"
#include "store/audit_format.h"

namespace eigenwatch {

// The alerts that the daemon raises itself, without a monitor.
enum class DaemonAlert { kNoData, kNoModel, kRefused };
template <>
inline constexpr auto kNames<DaemonAlert> = std::to_array<std::string_view>({"unheard", "damaged_model",
                                                                             "refused"});

// What an alert's audit record adds to its event, so that a restart can continue from there.
struct ResumeState {
  std::optional<DaemonAlert> daemon_alert;
  SampleNumber next_sample = 0;
  std::optional<Time> last_sample;
  std::optional<AlertSnapshot> alert;   // while it is open
  std::vector<std::string> fed_assets;  // of an input that has gone silent
};
Json to_json(const ResumeState& state);

struct MaintenanceOrder {
  std::string by;
  std::optional<Time> until;
};

// What the audit log adds up to: the open alerts, people's answers, and the last event numbers.
struct AlertIndex {
  struct OpenAlert {
    AlertRecord record;
    ResumeState resume;

    [[nodiscard]] const std::string& id() const { return record.id(); }
  };

  // An input can have alerts too, and then has one of these under its address.
  struct AssetAlerts {
    std::uint64_t events = 0;
    std::uint64_t last_sequence = 0;  // of its monitor's last event
    SampleNumber next_sample = 0;     // after that event
    std::optional<Time> last_sample;
    std::vector<OpenAlert> open_alerts;                   // oldest first
    std::map<std::string, MaintenanceOrder> maintenance;  // by sensor, or "" for the whole asset

    [[nodiscard]] std::optional<std::string> id_of(DaemonAlert kind) const;
  };

  ChainPosition position;  // of the last audit record that it includes
  std::uint64_t sequence = 0;
  std::map<std::string, AssetAlerts> assets;
  std::deque<AlertRecord> cleared;  // the last to clear, oldest first

  // Empty for an asset that has had no event.
  [[nodiscard]] const AssetAlerts& of(const std::string& asset) const;

  // Null unless the alert is open, or was among the last to clear.
  [[nodiscard]] const AlertRecord* find(const std::string& id) const;

  [[nodiscard]] std::size_t open_alert_count() const;

  // Takes in a new audit record. An alert's record first gets its event numbers and its shelved flag, and its
  // event is returned. One that already has its asset's number, from a cluster, keeps that.
  std::optional<PublishedEvent> append(Json& record, Time now);

  // Takes in a record that is already in the log.
  void apply(const Json& record);

  // The part that concerns these assets or inputs.
  [[nodiscard]] AlertIndex part(const std::vector<std::string>& names, std::size_t most_cleared) const;

 private:
  void apply_event(const PublishedEvent& event, const Json& record);
  void apply_action(const Json& record);
  void apply_gap(const Json& record);
  void apply_move(const Json& record);
};

Json to_json(const AlertIndex& index);
AlertIndex alert_index_in(const Json& json);

void save_alert_index(const Path& state_dir, const AlertIndex& index);

// The last one saved, or an empty one. Throws a NewerFormat, or an Error if it is damaged.
AlertIndex load_alert_index(const Path& state_dir);

}  // namespace eigenwatch
