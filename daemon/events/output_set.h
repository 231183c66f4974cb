#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "daemon/events/delivery_worker.h"

namespace eigenwatch {

// The config's outputs. Only the const members are thread-safe.
class OutputSet {
 public:
  OutputSet(const Config& config, const EventLog& event_log, Metrics& metrics);
  OutputSet(const OutputSet&) = delete;
  OutputSet& operator=(const OutputSet&) = delete;
  ~OutputSet();

  // Those that have not changed stay open.
  void configure(const std::vector<OutputSettings>& outputs);

  // Removes the cursors of outputs that are gone: one that comes back must not be sent months of events.
  void remove_unused_cursors() const;

  void publish_event(const PublishedEvent& event);
  void publish(const std::string& topic, std::string_view payload);

  // Gives the receivers a moment to confirm the last events.
  void finish() const;

  [[nodiscard]] std::vector<std::string> addresses() const;
  void update_metrics() const;

 private:
  struct OpenOutput;

  [[nodiscard]] std::unique_ptr<OpenOutput> open(const OutputSettings& settings) const;

  Path cursor_folder_;
  const EventLog& event_log_;
  Metrics& metrics_;
  mutable std::mutex mutex_;  // for changes to the list
  std::vector<std::unique_ptr<OpenOutput>> outputs_;
};

}  // namespace eigenwatch
