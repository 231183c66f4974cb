#include "daemon/pipeline/runtime.h"

#include "core/text.h"

namespace eigenwatch {

std::string status_line(std::size_t assets, const EventLog& event_log) {
  const std::size_t alerts = event_log.with_index([](const AlertIndex& alert_index) {
    std::size_t count = 0;
    for (const auto& [name, asset_alerts] : alert_index.by_subject) count += asset_alerts.open_alerts.size();
    return count;
  });
  return fmt::format("Watching {}, with {} standing.{}", count_of(assets, "asset"), count_of(alerts, "alert"),
                     event_log.is_degraded() ? " DEGRADED: the audit log cannot be written." : "");
}

}  // namespace eigenwatch
