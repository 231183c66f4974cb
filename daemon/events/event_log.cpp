#include "daemon/events/event_log.h"

#include "core/error.h"
#include "core/text.h"
#include "io/log.h"
#include "store/audit_reader.h"

namespace eigenwatch {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kMostBacklogBytes = 32 << 20;  // while the disk fails
constexpr std::size_t kRecentEvents = 1000;
constexpr std::size_t kRecentEventsInOutage = 10000;

}  // namespace

EventLog::EventLog(const Config& config, Metrics& metrics)
    : state_dir_(config.state_dir), metrics_(metrics), log_(state_dir_ / "audit", wall_now(), config.audit) {
  recover();
  released_ = durable_ = alert_index_.sequence;
  metrics_(GaugeId::kSequence).Set(static_cast<double>(released_));
}

void EventLog::recover() {
  try {
    alert_index_ = load_alert_index(state_dir_);
  } catch (const NewerFormat&) {
    throw;
  } catch (const Error& error) {
    log_warning(fmt::format("{}. Reading the whole audit log instead.", error.what()));
  }
  const ChainPosition& last = log_.last();
  if (last.seq > 0 && log_.last_type() != "stop") {
    findings_["after_crash"] = true;
    log_warning("The last run did not stop cleanly. Taking up from the audit log and the checkpoints.");
  }
  if (alert_index_.place.seq > last.seq) {
    findings_["earlier_log"] = {{"seq", alert_index_.place.seq}, {"hash", alert_index_.place.hash}};
    const std::string summary = fmt::format(
        "The audit log had reached record {}, and has been cut or replaced.", alert_index_.place.seq);
    log_warning(summary);
    if (last.seq > 0) enter(audit_record("damage", wall_now(), {{"summary", summary}}));
  }
  if (alert_index_.place.seq >= last.seq) return;
  read_audit_after(state_dir_ / "audit", "seq", alert_index_.place.seq, [&](const Json& record) {
    try {
      alert_index_.enter(record);
    } catch (const std::exception& error) {
      log_warning(fmt::format("Skipped audit record {}: {}", to_text(record["seq"]), error.what()));
    }
    return true;
  });
}

// A failing disk must not silence the alerts, so its records wait in memory, as many as fit.
void EventLog::enter(Json record) {
  alert_index_.number(record, wall_now());
  if (record["type"] == "alert") unreleased_.push_back(event_in(record));
  {
    const std::scoped_lock lock(mutex_);
    alert_index_.enter(record);
  }
  if (degraded_ && backlog_bytes_ >= kMostBacklogBytes) {
    ++lost_;
    return metrics_(CounterId::kAuditLost).Increment();
  }
  backlog_bytes_ += backlog_.emplace_back(to_text(record)).size();
}

void EventLog::write_backlog() {
  const std::size_t entered = backlog_.size();
  if (degraded_) backlog_.push_back(to_text(audit_record("outage", wall_now(), outage_)));
  if (lost_ > 0) {
    backlog_.push_back(
        to_text(audit_record("gap", wall_now(),
                             {{"summary", "Records were lost while the log could not be written."},
                              {"records", lost_},
                              {"sequence", alert_index_.sequence}})));
  }
  try {
    log_.append(backlog_, wall_now());
  } catch (const std::exception& error) {
    backlog_.resize(entered);
    if (degraded_.exchange(true)) return;
    outage_ = {{"summary",
                fmt::format("Records waited in memory, and events went out before them: {}", error.what())},
               {"since", format_time(wall_now())}};
    return log_error(fmt::format("{}. Alerts go on, marked as not durable.", error.what()));
  }
  metrics_(CounterId::kAuditRecords).Increment(static_cast<double>(backlog_.size()));
  backlog_ = {};
  backlog_bytes_ = 0;
  if (std::exchange(lost_, 0) > 0) next_housekeeping_ = {};  // only the alert index knows what the gap held
  if (degraded_.exchange(false)) log_info("The audit log is being written again.");
}

void EventLog::release(std::vector<Json>& events) {
  {
    const std::scoped_lock lock(mutex_);
    for (Json& event : events) {
      recent_.push_back(to_text(event));
      while (recent_.size() > (degraded_ ? kRecentEventsInOutage : kRecentEvents)) recent_.pop_front();
      if (degraded_) event["durable"] = false;
    }
    released_ = alert_index_.sequence;
    if (backlog_.empty()) durable_ = released_;
  }
  if (!events.empty()) has_event_.notify_all();
}

// The alert index's checkpoint comes first, as it stands in for the records that are retired.
void EventLog::maintain_files(bool now) {
  if (degraded_ || (!now && steady_now() < next_housekeeping_)) return;
  next_housekeeping_ = steady_now() + 1min;
  try {
    if (saved_seq_ != log_.last().seq) {
      AlertIndex placed = alert_index_;
      placed.place = log_.last();
      save_alert_index(state_dir_, placed);
      saved_seq_ = placed.place.seq;
    }
    if (!now) log_.prune(wall_now());
  } catch (const std::exception& error) {
    metrics_(CounterId::kWriteFailures, {"checkpoint"}).Increment();
    log_error(error.what());
  }
}

std::vector<Json> EventLog::commit(bool last) {
  const SteadyTime start = steady_now();
  writing_since_ = start;
  if (!backlog_.empty() && (!degraded_ || start >= next_try_ || last)) {
    write_backlog();
    next_try_ = steady_now() + 900ms;
    metrics_(GaugeId::kAuditBacklog).Set(static_cast<double>(backlog_.size()));
    metrics_(GaugeId::kAuditDegraded).Set(degraded_ ? 1 : 0);
    metrics_(GaugeId::kSequence).Set(static_cast<double>(alert_index_.sequence));
  }
  std::vector<Json> events = std::exchange(unreleased_, {});
  release(events);
  if (events.empty() || last || steady_now() > next_housekeeping_ + 2s) maintain_files(last);
  writing_since_ = SteadyTime::max();
  if (steady_now() - start > 1s && start >= next_complaint_) {
    next_complaint_ = start + 1min;
    log_warning(fmt::format("The disk is slow: it held back the audit log, and so the alerts, for {}.",
                            format_duration(steady_now() - start)));
  }
  return events;
}

std::uint64_t EventLog::sequence() const {
  const std::scoped_lock lock(mutex_);
  return released_;
}

Duration EventLog::waited() const {
  const SteadyTime since = writing_since_;
  return since == SteadyTime::max() ? Duration::zero() : steady_now() - since;
}

std::vector<Json> EventLog::events_after(std::uint64_t after, std::size_t most) const {
  std::vector<Json> events;
  std::unique_lock lock(mutex_);
  const std::uint64_t before_recent = released_ - recent_.size();
  const std::uint64_t durable = durable_;
  std::vector<std::string> recent;
  for (std::uint64_t i = std::max(after, before_recent) - before_recent;
       i < recent_.size() && recent.size() < most; ++i)
    recent.push_back(recent_[i]);
  lock.unlock();

  if (after < before_recent && std::filesystem::exists(state_dir_ / "audit")) {
    read_audit_after(state_dir_ / "audit", "sequence", after, [&](Json record) {
      if (record["sequence"] > before_recent) return false;
      if (record["type"] == "alert") events.push_back(event_in(std::move(record)));
      return events.size() < most;
    });
  }
  for (std::size_t i = 0; i < recent.size() && events.size() < most; ++i) {
    Json& event = events.emplace_back(Json::parse(recent[i]));
    if (event["sequence"] > durable) event["durable"] = false;
  }
  return events;
}

bool EventLog::await_event_after(std::uint64_t after, Duration timeout, const std::stop_token& stop) const {
  std::unique_lock lock(mutex_);
  return has_event_.wait_for(lock, stop, timeout, [&] { return released_ > after; }) &&
         !stop.stop_requested();
}

}  // namespace eigenwatch
