#pragma once

#include <utility>

#include "daemon/events/audit_recorder.h"
#include "io/clock.h"

namespace eigenwatch {

// Keeps a feed's records until they are committed with the state that they led to. For one thread.
class Outbox : public AuditRecorder {
 public:
  using Publish = std::function<void(std::string topic, std::string payload)>;

  Outbox(AlertIndex alert_index, std::string daemon, Publish publish, const Clock& clock)
      : AuditRecorder(clock),
        alert_index_(std::move(alert_index)),
        daemon_(std::move(daemon)),
        publish_(std::move(publish)) {}

  void publish(std::string topic, std::string payload) override {
    publish_(std::move(topic), std::move(payload));
  }

  [[nodiscard]] const AlertIndex& alert_index() const { return alert_index_; }
  [[nodiscard]] std::size_t size() const { return records_.size(); }
  std::vector<Json> take_records() { return std::exchange(records_, {}); }

 private:
  void submit(Entry entry, std::size_t /*bytes*/) override {
    for (Json& record : entry(alert_index_)) {
      record["daemon"] = daemon_;
      alert_index_.append(record, clock().wall());
      records_.push_back(std::move(record));
    }
  }

  AlertIndex alert_index_;
  std::string daemon_;
  Publish publish_;
  std::vector<Json> records_;
};

}  // namespace eigenwatch
