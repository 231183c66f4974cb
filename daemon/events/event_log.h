#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <stop_token>

#include "config/config.h"
#include "daemon/base/metrics.h"
#include "io/log_once.h"
#include "store/alert_index.h"
#include "store/audit_log.h"
#include "store/unlogged_events.h"

namespace eigenwatch {

// The audit log as the daemon keeps it: events get their numbers, and are released for publishing only once
// they are on the disk, or the disk has failed. One thread writes. The const members are for any thread.
class EventLog {
 public:
  // Rebuilds the alert index from the log.
  EventLog(const Config& config, Metrics& metrics, const Clock& clock);

  void configure(const AuditSettings& settings) { log_.configure(settings); }

  // The record is written by the next commit().
  void append(Json record);

  // Writes what has been appended, and returns its events. While the disk fails it tries once a second, and
  // when this is the last chance.
  std::vector<PublishedEvent> commit(bool is_last);

  [[nodiscard]] std::uint64_t unwritten_records() const { return backlog_.size() + lost_; }

  // What the start record is to say about the run before.
  [[nodiscard]] const Json& start_fields() const { return start_fields_; }
  [[nodiscard]] bool follows_crash() const { return follows_crash_; }

  template <typename Read>
  auto with_index(Read read) const {
    const std::scoped_lock lock(mutex_);
    return read(index_);
  }
  [[nodiscard]] AlertIndex index_copy() const {
    return with_index([](const AlertIndex& index) { return index; });
  }

  // The number of the last event released.
  [[nodiscard]] std::uint64_t sequence() const;

  // Oldest first, without those that were lost to a failed disk or removed by retention.
  [[nodiscard]] std::vector<PublishedEvent> events_after(std::uint64_t after, std::size_t most) const;

  // Returns false if none came in time, or it was stopped first.
  bool await_event_after(std::uint64_t after, Duration timeout, const std::stop_token& stop) const;

  // Whether the log cannot be written.
  [[nodiscard]] bool is_degraded() const { return degraded_; }

  // How long the write in progress has taken.
  [[nodiscard]] Duration write_duration() const;

  [[nodiscard]] const Clock& clock() const { return clock_; }

 private:
  void rebuild_index();
  void account_for_unlogged(const Config& config);
  void write_backlog();
  void release(std::vector<PublishedEvent>& events);
  void maintain_files(bool is_last);

  Path state_dir_;
  Metrics& metrics_;
  const Clock& clock_;
  AuditLog log_;
  UnloggedEvents unlogged_;
  Json start_fields_ = Json::object();
  bool follows_crash_ = false;

  std::vector<std::string> backlog_;
  std::size_t backlog_bytes_ = 0;
  std::uint64_t lost_ = 0;
  std::vector<PublishedEvent> unreleased_;
  Json outage_;  // the fields of its record, while the disk fails
  SteadyTime next_try_;
  SteadyTime next_maintenance_;
  LogOnce slow_disk_log_;
  std::uint64_t saved_seq_ = 0;
  std::atomic<bool> degraded_ = false;
  std::atomic<SteadyTime> writing_since_ = SteadyTime::max();

  mutable std::mutex mutex_;
  mutable std::condition_variable_any has_event_;
  AlertIndex index_;
  std::uint64_t released_ = 0;
  std::uint64_t durable_ = 0;
  std::deque<PublishedEvent> recent_;  // the last events released
};

}  // namespace eigenwatch
