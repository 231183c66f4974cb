#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <thread>
#include <vector>

#include "config/config.h"
#include "daemon/metrics.h"
#include "daemon/transport/ports.h"
#include "io/queue.h"
#include "store/audit_log.h"

namespace eigenwatch {

// The last stage: makes each event durable in the audit log, and then publishes it. It has a thread of
// its own, so that scoring does not wait for the disk. Thread-safe.
class Herald {
 public:
  Herald(const Config& config, Metrics& metrics);
  Herald(const Herald&) = delete;
  Herald& operator=(const Herald&) = delete;
  ~Herald() { queue_.close(); }  // and finishes what is queued

  void announce(Event event);

  // For the audit log alone. `then` is called once it has been written.
  void record(std::string_view type, const Json& fields, std::function<void()> then = {});

  // For the outputs alone.
  void publish(std::string topic, std::string payload);

  [[nodiscard]] const std::vector<std::string>& addresses() const { return addresses_; }
  [[nodiscard]] bool is_degraded() const { return degraded_; }

 private:
  struct Item {
    std::optional<Event> event;
    Json record;
    std::string topic;
    std::string payload;
    std::function<void()> then;
  };
  struct Outlet {
    std::unique_ptr<OutputPort> port;
    std::string prefix;
    prometheus::Counter& failures;
  };

  void work();
  void keep(Json record);
  void write_backlog();
  void send(Item& item);

  Metrics& metrics_;
  std::vector<Outlet> outlets_;
  std::vector<std::string> addresses_;
  AuditLog audit_;
  std::vector<Json> backlog_;
  std::uint64_t lost_ = 0;
  std::atomic<bool> degraded_ = false;
  BoundedQueue<Item> queue_;
  std::jthread thread_;
};

}  // namespace eigenwatch
