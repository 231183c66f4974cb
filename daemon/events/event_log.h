#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <stop_token>

#include "daemon/base/metrics.h"
#include "io/clock.h"
#include "store/alert_index.h"
#include "store/audit_log.h"

namespace eigenwatch {

// The audit log as the daemon keeps it: events get their numbers, and are released only once they are
// durable, or the disk has failed. One thread writes. The const members are for any thread.
class EventLog {
 public:
  // Works out from the log which alerts stand.
  EventLog(const Config& config, Metrics& metrics);

  void configure(const AuditSettings& settings) { log_.configure(settings); }

  // It waits for commit().
  void enter(Json record);

  // Writes what has been entered, and returns its events. While the disk fails it tries once a second,
  // or if this is the `last` chance.
  std::vector<Json> commit(bool last);

  [[nodiscard]] std::uint64_t unwritten() const { return backlog_.size() + lost_; }  // records

  // What the start's record says of the run before.
  [[nodiscard]] const Json& findings() const { return findings_; }
  [[nodiscard]] bool follows_crash() const { return findings_.contains("after_crash"); }

  template <typename Look>
  auto with_index(Look look) const {
    const std::scoped_lock lock(mutex_);
    return look(alert_index_);
  }

  // The number of the last event released.
  [[nodiscard]] std::uint64_t sequence() const;

  // Oldest first, and without those that were lost to a failed disk or retired.
  [[nodiscard]] std::vector<Json> events_after(std::uint64_t after, std::size_t most) const;

  // Returns false if none came in time, or it was stopped first.
  bool await_event_after(std::uint64_t after, Duration timeout, const std::stop_token& stop) const;

  [[nodiscard]] bool is_degraded() const { return degraded_; }

  // How long the write in progress has taken.
  [[nodiscard]] Duration waited() const;

 private:
  void recover();
  void write_backlog();
  void release(std::vector<Json>& events);
  void maintain_files(bool now);

  Path state_dir_;
  Metrics& metrics_;
  AuditLog log_;
  Json findings_ = Json::object();

  std::vector<std::string> backlog_;
  std::size_t backlog_bytes_ = 0;
  std::uint64_t lost_ = 0;
  std::vector<Json> unreleased_;
  Json outage_;  // its record, while the disk fails
  SteadyTime next_try_;
  SteadyTime next_housekeeping_;
  SteadyTime next_complaint_;
  std::uint64_t saved_seq_ = 0;
  std::atomic<bool> degraded_ = false;
  std::atomic<SteadyTime> writing_since_ = SteadyTime::max();

  mutable std::mutex mutex_;
  mutable std::condition_variable_any has_event_;
  AlertIndex alert_index_;
  std::uint64_t released_ = 0;
  std::uint64_t durable_ = 0;
  std::deque<std::string> recent_;  // the last events released
};

}  // namespace eigenwatch
