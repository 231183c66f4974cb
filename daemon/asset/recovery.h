#pragma once

#include <optional>
#include <string>

#include "core/monitor/monitor.h"
#include "daemon/asset/asset_context.h"

namespace eigenwatch {

// Brings an asset's monitor up to what the audit log knew at the start. The log wins over a checkpoint.
class Recovery {
 public:
  Recovery(std::string asset, AlertIndex::AssetAlerts logged, const AssetContext& context);

  // Call with a monitor that has no checkpoint, so that it goes on after the last event.
  void start_monitor(Monitor& monitor) const;

  // Restores a checkpoint that was taken after event number `sequence`. Throws an Error if it does not fit.
  void restore_monitor(Monitor& monitor, MonitorState saved, std::uint64_t sequence);

  // Reopens the logged alerts in the monitor, and clears those that it cannot follow. Under the raw checks,
  // an alert that only a model can judge stays open and waits for one.
  void restore_alerts(Monitor& monitor);

  // Clears all the alerts of the asset's monitor, as there is none to follow them.
  void clear_alerts(const std::string& reason);

  // Whether a sample was already scored before a crash. Senders may repeat those, and events must not be.
  [[nodiscard]] bool is_repeat(Time time, SteadyTime now) { return scored_until_ && check_repeat(time, now); }

  [[nodiscard]] std::optional<Time> last_sample() const { return last_sample_; }

 private:
  bool check_repeat(Time time, SteadyTime now);
  void set_last_sample(std::optional<Time> time);

  std::string asset_;
  const AssetContext& context_;
  AlertIndex::AssetAlerts logged_;  // with the alerts that no monitor has taken over yet
  std::optional<Time> last_sample_;
  std::optional<Time> scored_until_;
  SteadyTime repeats_end_ = SteadyTime::max();
};

}  // namespace eigenwatch
