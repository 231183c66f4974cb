#include "daemon/events/event_log.h"

#include "core/error.h"
#include "core/text.h"
#include "daemon/events/audit_recorder.h"
#include "io/log.h"
#include "store/audit_reader.h"

namespace eigenwatch {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kMostBacklogBytes = 32 << 20;  // while the disk fails
constexpr std::size_t kRecentEvents = 1000;
constexpr std::size_t kRecentEventsInOutage = 10000;

}  // namespace

EventLog::EventLog(const Config& config, Metrics& metrics, const Clock& clock)
    : state_dir_(config.state_dir),
      metrics_(metrics),
      clock_(clock),
      log_(state_dir_ / "audit", clock.wall(), config.audit),
      unlogged_(state_dir_) {
  rebuild_index();
  account_for_unlogged(config);
  metrics_(GaugeId::kSequence).Set(static_cast<double>(released_));
}

void EventLog::rebuild_index() {
  try {
    index_ = load_alert_index(state_dir_);
  } catch (const NewerFormat&) {
    throw;
  } catch (const std::exception& error) {
    log_warning(fmt::format("{}. Reading the whole audit log instead.", error.what()));
  }
  const ChainPosition& last = log_.last();
  if (last.seq > 0 && log_.last_type() != "stop") {
    start_fields_["after_crash"] = follows_crash_ = true;
    log_warning("The last run did not stop cleanly. Continuing from the audit log and the checkpoints.");
  }
  if (index_.position.seq > last.seq) {
    start_fields_["earlier_log"] = {{"seq", index_.position.seq}, {"hash", index_.position.hash}};
    const std::string summary = fmt::format(
        "The audit log had reached record {}, and has been cut or replaced.", index_.position.seq);
    log_warning(summary);
    if (last.seq > 0) append(audit_record("damage", clock_.wall(), {{"summary", summary}}));
  }
  if (index_.position.seq >= last.seq) return;
  read_audit_after(state_dir_ / "audit", "seq", index_.position.seq, [&](const Json& record) {
    try {
      index_.apply(record);
    } catch (const std::exception& error) {
      log_warning(fmt::format("Skipped audit record {}: {}", to_text(record["seq"]), error.what()));
    }
    return true;
  });
}

// Receivers have had the events that the last run published and could not write.
void EventLog::account_for_unlogged(const Config& config) {
  std::vector<std::string> names{kAllInputs};
  for (const AssetSettings& asset : config.assets) names.push_back(asset.name);
  for (const InputSettings& input : config.inputs) names.push_back(input.transport.address());
  for (const auto& [name, asset] : index_.assets) names.push_back(name);
  std::vector<PublishedEvent> lost = unlogged_.events(names);
  std::erase_if(lost, [&](const PublishedEvent& event) { return event.sequence <= index_.sequence; });
  released_ = durable_ = lost.empty() ? index_.sequence : lost.back().sequence;
  if (lost.empty()) return;

  // In a cluster, JetStream has kept the alerts and their assets' numbers.
  std::erase_if(
      lost, [&](const PublishedEvent& event) { return event.asset.empty() || config.cluster() != nullptr; });
  Json assets = Json::object();
  for (const PublishedEvent& event : lost) assets[event.asset] = event.asset_sequence;
  const std::string summary =
      "The last run published events that it could not write to the log, and they are lost.";
  log_warning(summary);
  append(audit_record("gap", clock_.wall(),
                      {{"summary", summary},
                       {"records", released_ - index_.sequence},
                       {"sequence", released_},
                       {"assets", assets}}));
  for (const PublishedEvent& event : lost) {
    if (event.change == Change::kCleared || index_.find(event.id) != nullptr) continue;
    append(clearing_record(
        event, clock_.wall(),
        "Its record was lost while the disk was failing. If the fault lasts, it is raised anew."));
  }
}

// A failing disk must not silence the alerts, so its records wait in memory, as many as fit.
void EventLog::append(Json record) {
  {
    const std::scoped_lock lock(mutex_);
    if (std::optional<PublishedEvent> event = index_.append(record, clock_.wall()))
      unreleased_.push_back(std::move(*event));
  }
  if (degraded_ && backlog_bytes_ >= kMostBacklogBytes) {
    ++lost_;
    return metrics_(CounterId::kAuditLost).Increment();
  }
  backlog_bytes_ += backlog_.emplace_back(to_text(record)).size();
}

void EventLog::write_backlog() {
  const std::size_t entered = backlog_.size();
  if (degraded_) backlog_.push_back(to_text(audit_record("outage", clock_.wall(), outage_)));
  if (lost_ > 0) {
    backlog_.push_back(
        to_text(audit_record("gap", clock_.wall(),
                             {{"summary", "Records were lost while the log could not be written."},
                              {"records", lost_},
                              {"sequence", index_.sequence}})));
  }
  try {
    log_.append(backlog_, clock_.wall());
  } catch (const std::exception& error) {
    backlog_.resize(entered);
    if (degraded_.exchange(true)) return;
    outage_ = {{"summary",
                fmt::format("Records waited in memory, and events went out before them: {}", error.what())},
               {"since", format_time(clock_.wall())}};
    return log_error(fmt::format("{}. Alerts go on, marked as not durable.", error.what()));
  }
  metrics_(CounterId::kAuditRecords).Increment(static_cast<double>(backlog_.size()));
  unlogged_.forget();
  backlog_ = {};
  backlog_bytes_ = 0;
  if (std::exchange(lost_, 0) > 0) next_maintenance_ = {};  // only the alert index knows what the gap held
  if (degraded_.exchange(false)) log_info("The audit log is being written again.");
}

void EventLog::release(std::vector<PublishedEvent>& events) {
  for (PublishedEvent& event : events) {
    event.is_durable = !degraded_;
    if (degraded_) unlogged_.note(event);
  }
  {
    const std::scoped_lock lock(mutex_);
    recent_.insert(recent_.end(), events.begin(), events.end());
    while (recent_.size() > (degraded_ ? kRecentEventsInOutage : kRecentEvents)) recent_.pop_front();
    released_ = index_.sequence;
    if (backlog_.empty()) durable_ = released_;
  }
  if (!events.empty()) has_event_.notify_all();
}

// The alert index is saved first, as it replaces the records that retention removes.
void EventLog::maintain_files(bool is_last) {
  if (degraded_ || (!is_last && clock_.steady() < next_maintenance_)) return;
  next_maintenance_ = clock_.steady() + 1min;
  try {
    if (saved_seq_ != log_.last().seq) {
      AlertIndex placed = index_;
      placed.position = log_.last();
      save_alert_index(state_dir_, placed);
      saved_seq_ = placed.position.seq;
    }
    if (!is_last) log_.prune(clock_.wall());
  } catch (const std::exception& error) {
    metrics_(CounterId::kWriteFailures, {"checkpoint"}).Increment();
    log_error(error.what());
  }
}

std::vector<PublishedEvent> EventLog::commit(bool is_last) {
  const SteadyTime start = clock_.steady();
  writing_since_ = start;
  if (!backlog_.empty() && (!degraded_ || start >= next_try_ || is_last)) {
    write_backlog();
    next_try_ = clock_.steady() + 900ms;
    metrics_(GaugeId::kAuditBacklog).Set(static_cast<double>(backlog_.size()));
    metrics_(GaugeId::kAuditDegraded).Set(degraded_ ? 1 : 0);
    metrics_(GaugeId::kSequence).Set(static_cast<double>(index_.sequence));
  }
  std::vector<PublishedEvent> events = std::exchange(unreleased_, {});
  release(events);
  if (events.empty() || is_last || clock_.steady() > next_maintenance_ + 2s) maintain_files(is_last);
  writing_since_ = SteadyTime::max();
  if (clock_.steady() - start > 1s && slow_disk_log_.is_due("", start, 1min)) {
    log_warning(fmt::format("The disk is slow: it held back the audit log, and so the alerts, for {}.",
                            format_duration(clock_.steady() - start)));
  }
  return events;
}

std::uint64_t EventLog::sequence() const {
  const std::scoped_lock lock(mutex_);
  return released_;
}

Duration EventLog::write_duration() const {
  const SteadyTime since = writing_since_;
  return since == SteadyTime::max() ? Duration::zero() : clock_.steady() - since;
}

std::vector<PublishedEvent> EventLog::events_after(std::uint64_t after, std::size_t most) const {
  std::unique_lock lock(mutex_);
  const std::uint64_t before_recent = recent_.empty() ? released_ : recent_.front().sequence - 1;
  std::vector<PublishedEvent> recent;
  for (auto event = std::ranges::upper_bound(recent_, after, {}, &PublishedEvent::sequence);
       event != recent_.end() && recent.size() < most; ++event)
    recent.emplace_back(*event).is_durable = event->sequence <= durable_;
  lock.unlock();

  std::vector<PublishedEvent> events;
  if (after < before_recent && std::filesystem::exists(state_dir_ / "audit")) {
    read_audit_after(state_dir_ / "audit", "sequence", after, [&](const Json& record) {
      if (record.value("sequence", std::uint64_t{0}) > before_recent) return false;
      try {
        if (record.value("type", "") == "alert") events.push_back(published_event_in(record));
      } catch (const Error&) {
        // A damaged record must not hold up the later ones. `audit verify` names it.
      }
      return events.size() < most;
    });
  }
  recent.resize(std::min(recent.size(), most - events.size()));
  std::ranges::move(recent, std::back_inserter(events));
  return events;
}

bool EventLog::await_event_after(std::uint64_t after, Duration timeout, const std::stop_token& stop) const {
  std::unique_lock lock(mutex_);
  return has_event_.wait_for(lock, stop, timeout, [&] { return released_ > after; }) &&
         !stop.stop_requested();
}

}  // namespace eigenwatch
