#include "daemon/base/systemd_notify.h"

#include <systemd/sd-daemon.h>

#include <algorithm>

namespace eigenwatch {

void notify_ready() { sd_notify(0, "READY=1"); }
void notify_reloading() { sd_notify(0, "RELOADING=1"); }
void notify_stopping() { sd_notify(0, "STOPPING=1"); }

SystemdWatchdog::SystemdWatchdog() : interval_(std::chrono::seconds(2)) {
  std::uint64_t microseconds = 0;
  if (sd_watchdog_enabled(0, &microseconds) > 0)
    interval_ = std::min<Duration>(interval_, std::chrono::microseconds(microseconds) / 4);
}

void SystemdWatchdog::notify(SteadyTime now, const std::string& status) {
  next_ = now + interval_;
  sd_notify(0, ("WATCHDOG=1\nSTATUS=" + status).c_str());
}

}  // namespace eigenwatch
