#include "daemon/base/signals.h"

#include <atomic>
#include <cerrno>
#include <csignal>

namespace eigenwatch {
namespace {

std::atomic<bool> stop_requested = false;
std::atomic<bool> reload_requested = false;

const Wakeup& bell() {
  static const Wakeup instance;
  return instance;
}

// A handler and not a signalfd, as OpenBLAS starts threads before main() could block signals in them.
extern "C" void on_signal(int number) {
  const int saved = errno;
  (number == SIGHUP ? reload_requested : stop_requested) = true;
  bell().ring();
  errno = saved;
}

}  // namespace

const Wakeup& catch_signals() {
  const Wakeup& wakeup = bell();
  struct sigaction action {};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART;
  for (const int number : {SIGTERM, SIGINT, SIGHUP}) sigaction(number, &action, nullptr);
  return wakeup;
}

bool is_stop_requested() { return stop_requested; }

bool take_reload_request() { return reload_requested.exchange(false); }

}  // namespace eigenwatch
