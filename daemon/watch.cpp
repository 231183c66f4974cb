#include "daemon/watch.h"

#include "core/text.h"

namespace eigenwatch {

std::string status_line(std::size_t assets, const Chronicle& chronicle) {
  const std::size_t alerts = chronicle.consult([](const Ledger& ledger) {
    std::size_t count = 0;
    for (const auto& [name, account] : ledger.accounts) count += account.standing.size();
    return count;
  });
  return fmt::format("Watching {}, with {} standing.{}", count_of(assets, "asset"), count_of(alerts, "alert"),
                     chronicle.is_degraded() ? " DEGRADED: the audit log cannot be written." : "");
}

}  // namespace eigenwatch
