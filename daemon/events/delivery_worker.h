#pragma once

#include <thread>

#include "daemon/events/event_log.h"
#include "transport/base/endpoint.h"

namespace eigenwatch {

// Takes every event to an output that confirms them, in order and at least once. It is a cursor over the
// audit log, kept in a file, so that neither an outage nor a restart loses any. It has a thread of its own.
class DeliveryWorker {
 public:
  // With no cursor in the file, it starts at the next event.
  DeliveryWorker(ReliableOutput& output, const EventLog& event_log, Path cursor_file, Metrics& metrics);

  [[nodiscard]] const Path& cursor_file() const { return cursor_file_; }

  // How many events have yet to be confirmed.
  [[nodiscard]] std::uint64_t backlog() const { return event_log_.sequence() - cursor_; }

 private:
  void move_to(std::uint64_t sequence);
  void deliver_pending(const std::stop_token& stop);
  bool repeat_open_alerts(const std::stop_token& stop);
  void work(const std::stop_token& stop);

  ReliableOutput& output_;
  const EventLog& event_log_;
  Path cursor_file_;
  prometheus::Counter& failures_;
  std::atomic<std::uint64_t> cursor_;
  std::jthread thread_;
};

}  // namespace eigenwatch
