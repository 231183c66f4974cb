#pragma once

#include <functional>
#include <future>
#include <thread>

#include "daemon/base/stage_queue.h"
#include "daemon/events/audit_recorder.h"
#include "daemon/events/output_set.h"

namespace eigenwatch {

// The last stage: writes each event to the audit log, and then publishes it. It has a thread of its own, so
// that scoring does not wait for the disk. Thread-safe.
class EventWriter : public AuditRecorder {
 public:
  EventWriter(const Config& config, Metrics& metrics, const Clock& clock);
  EventWriter(const EventWriter&) = delete;
  EventWriter& operator=(const EventWriter&) = delete;
  ~EventWriter() override { queue_.close(); }

  // Returns once it is done, or throws an Error if one cannot be opened. Setting the old ones undoes it.
  void set_outputs(const std::vector<OutputSettings>& outputs);

  // Adopts the settings that cannot be undone, once a config is sure to stay.
  void adopt(const Config& config);

  void publish(std::string topic, std::string payload) override;

  // For writing a file that the next records will cite.
  std::future<void> run_before_next_record(std::function<void()> write);

  // Calls `then` once all records so far are written, with the number of the last event among them. `bytes`
  // is the memory that `then` holds.
  void run_after_written(std::function<void(std::uint64_t sequence)> then, std::size_t bytes = 0);

  // Waits for up to a second, until the records so far have reached the alert index.
  void await_indexed();

  // Returns once all records so far are written, or the disk has failed.
  void await_written();

  // Returns once everything is written and published. Nothing more is taken after it.
  void finish();

  [[nodiscard]] const EventLog& event_log() const { return event_log_; }
  [[nodiscard]] std::vector<std::string> addresses() const { return outputs_.addresses(); }
  void update_metrics() const;

 private:
  struct Item {
    std::function<void()> before_write;
    std::function<void()> after_write;
  };

  void submit(Entry entry, std::size_t bytes) override;
  void work();
  void publish_event(const PublishedEvent& event);

  Metrics& metrics_;
  EventLog event_log_;
  OutputSet outputs_;
  StageQueue<Item> queue_;
  std::jthread thread_;
};

}  // namespace eigenwatch
