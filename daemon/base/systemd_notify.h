#pragma once

#include <string>

#include "io/clock.h"

// What the daemon tells systemd. Without systemd these do nothing.
namespace eigenwatch {

void notify_ready();
void notify_reloading();
void notify_stopping();

// Keeps the watchdog fed and the status line true, for as long as it is called.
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
