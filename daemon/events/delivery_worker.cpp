#include "daemon/events/delivery_worker.h"

#include <fstream>

#include "core/error.h"
#include "io/log.h"
#include "store/alert_record.h"

namespace eigenwatch {
namespace {

constexpr std::size_t kEventsPerRead = 100;

}  // namespace

DeliveryWorker::DeliveryWorker(ReliableOutput& port, const EventLog& event_log, Path cursor_file,
                               Metrics& metrics)
    : port_(port),
      event_log_(event_log),
      cursor_file_(std::move(cursor_file)),
      failures_(metrics(CounterId::kUnpublished, {port.address()})) {
  std::uint64_t stored = 0;
  const bool known = static_cast<bool>(std::ifstream(cursor_file_) >> stored);
  move_to(known ? std::min(stored, event_log.sequence()) : event_log.sequence());
  thread_ = std::jthread([this](const std::stop_token& stop) { work(stop); });
}

void DeliveryWorker::move_to(std::uint64_t sequence) {
  try {
    make_private_folder(cursor_file_.parent_path());
    write_file_atomically(cursor_file_, fmt::format("{}\n", sequence), kPrivateFile);
  } catch (const Error&) {
    // An old cursor only repeats events, and the audit log complains of the disk.
  }
  cursor_ = sequence;
}

void DeliveryWorker::deliver_pending(const std::stop_token& stop) {
  const std::uint64_t released = event_log_.sequence();
  std::vector<Json> events;
  try {
    events = event_log_.events_after(cursor_, kEventsPerRead);
  } catch (const std::exception& error) {
    log_error(fmt::format("{}: cannot read the events that are due: {}", port_.address(), error.what()));
    return std::this_thread::sleep_for(std::chrono::seconds(1));
  }
  if (events.empty()) {  // they were lost to a failed disk, or retired
    failures_.Increment(static_cast<double>(released - cursor_));
    return move_to(released);
  }
  for (std::span<const Json> left = events; !left.empty();) {
    const std::span<const Json> load = left.first(std::min(left.size(), port_.events_per_delivery()));
    const DeliveryResult receipt = port_.deliver(load, stop);
    if (receipt == DeliveryResult::kStopped) return;
    const std::uint64_t reached = load.back()["sequence"];
    failures_.Increment(
        static_cast<double>(reached - cursor_ - (receipt == DeliveryResult::kTaken ? load.size() : 0)));
    move_to(reached);
    left = left.subspan(load.size());
  }
}

// Only once it has caught up does the alert index tell what the receiver should have.
bool DeliveryWorker::repeat_open_alerts(const std::stop_token& stop) {
  std::vector<Json> open_alerts;
  const bool is_current = event_log_.with_index([&](const AlertIndex& alert_index) {
    if (alert_index.sequence != cursor_) return false;
    for (const auto& [name, asset_alerts] : alert_index.by_subject) {
      for (const AlertIndex::OpenAlert& alert : asset_alerts.open_alerts) {
        open_alerts.push_back(diagnosis_in(alert.alert_record));
        if (is_shelved(alert.alert_record, wall_now())) open_alerts.back()["shelved"] = true;
      }
    }
    return true;
  });
  if (is_current) port_.repeat_open_alerts(open_alerts, stop);
  return is_current;
}

void DeliveryWorker::work(const std::stop_token& stop) {
  const std::optional<Duration> interval = port_.repeat_interval();
  for (SteadyTime next_reminder; !stop.stop_requested();) {
    if (interval && steady_now() >= next_reminder && repeat_open_alerts(stop))
      next_reminder = steady_now() + *interval;
    if (event_log_.await_event_after(
            cursor_,
            interval ? std::min<Duration>(*interval, std::chrono::seconds(1)) : std::chrono::hours(1), stop))
      deliver_pending(stop);
  }
}

}  // namespace eigenwatch
