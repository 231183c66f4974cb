#pragma once

#include <string>

#include "io/clock.h"

// What the daemon tells systemd. Without systemd these do nothing.
namespace eigenwatch {

void notify_ready();
void notify_reloading();
void notify_stopping();

// Pings the watchdog and updates the status line. Call it regularly.
class SystemdWatchdog {
 public:
  SystemdWatchdog();

  [[nodiscard]] bool is_due(SteadyTime now) const { return now >= next_; }
  void notify(SteadyTime now, const std::string& status);

 private:
  Duration interval_;
  SteadyTime next_;
};

}  // namespace eigenwatch
