#pragma once

#include <functional>
#include <thread>

#include "daemon/base/stage_queue.h"
#include "daemon/events/audit_recorder.h"
#include "daemon/events/output_set.h"

namespace eigenwatch {

// The last stage: makes each event durable in the audit log, and then publishes it. It has a thread of
// its own, so that scoring does not wait for the disk. Thread-safe.
class EventWriter : public AuditRecorder {
 public:
  using Errand = std::function<void()>;

  EventWriter(const Config& config, Metrics& metrics);
  EventWriter(const EventWriter&) = delete;
  EventWriter& operator=(const EventWriter&) = delete;
  ~EventWriter() override { queue_.close(); }

  // Returns once it is done. Throws an Error if one cannot be opened. It can be undone by setting the old
  // ones.
  void set_outputs(const std::vector<OutputSettings>& outputs);

  // Takes up what cannot be undone, once a config is sure to stay.
  void adopt(const Config& config);

  void publish(std::string topic, std::string payload) override;

  // Calls `then` once all before it has been written, with the number of the last event before it.
  void follow(std::function<void(std::uint64_t sequence)> then, std::size_t bytes = 0);

  // Waits a moment for what has been announced to reach the alert index.
  void settle();

  // Returns once all so far has been written.
  void await_written();

  // Returns once everything is written and published, for good.
  void finish();

  [[nodiscard]] const EventLog& event_log() const { return event_log_; }
  [[nodiscard]] std::vector<std::string> addresses() const { return outputs_.addresses(); }
  void update_metrics() const;

 private:
  struct Item {
    Errand enter;
    Errand then;  // after the write
  };

  void submit(Entry entry, std::size_t bytes) override;
  void work();
  void publish_event(const Json& event);

  Metrics& metrics_;
  EventLog event_log_;
  OutputSet outputs_;
  StageQueue<Item> queue_;
  std::jthread thread_;
};

}  // namespace eigenwatch
