#include "daemon/events/delivery_worker.h"

#include <fstream>

#include "core/error.h"
#include "io/log.h"

namespace eigenwatch {
namespace {

constexpr std::size_t kEventsPerRead = 100;

}  // namespace

DeliveryWorker::DeliveryWorker(ReliableOutput& output, const EventLog& event_log, Path cursor_file,
                               Metrics& metrics)
    : output_(output),
      event_log_(event_log),
      cursor_file_(std::move(cursor_file)),
      failures_(metrics(CounterId::kUnpublished, {output.address()})) {
  std::uint64_t stored = 0;
  const bool known = static_cast<bool>(std::ifstream(cursor_file_) >> stored);
  move_to(known ? std::min(stored, event_log.sequence()) : event_log.sequence());
  thread_ = std::jthread([this](const std::stop_token& stop) { work(stop); });
}

void DeliveryWorker::move_to(std::uint64_t sequence) {
  try {
    make_private_folder(cursor_file_.parent_path());
    write_file_atomically(cursor_file_, fmt::format("{}\n", sequence), kPrivateFile);
  } catch (const std::exception&) {
    // An old cursor only repeats events, and the audit log already reports a failing disk.
  }
  cursor_ = sequence;
}

void DeliveryWorker::deliver_pending(const std::stop_token& stop) {
  const std::uint64_t released = event_log_.sequence();
  const std::vector<PublishedEvent> events = event_log_.events_after(cursor_, kEventsPerRead);
  if (events.empty()) {  // they were lost to a failed disk, or removed by retention
    failures_.Increment(static_cast<double>(released - cursor_));
    return move_to(released);
  }
  for (std::span<const PublishedEvent> left = events; !left.empty();) {
    const std::span<const PublishedEvent> batch =
        left.first(std::min(left.size(), output_.events_per_delivery()));
    const DeliveryResult result = output_.deliver(batch, stop);
    if (result == DeliveryResult::kStopped) return;
    const std::uint64_t reached = batch.back().sequence;
    failures_.Increment(
        static_cast<double>(reached - cursor_ - (result == DeliveryResult::kTaken ? batch.size() : 0)));
    move_to(reached);
    left = left.subspan(batch.size());
  }
}

// Returns false while events wait: the alert index is then ahead of what the receiver knows.
bool DeliveryWorker::repeat_open_alerts(const std::stop_token& stop) {
  std::vector<PublishedEvent> open_alerts;
  const bool is_current = event_log_.with_index([&](const AlertIndex& alert_index) {
    if (alert_index.sequence != cursor_) return false;
    for (const auto& [name, asset] : alert_index.assets) {
      for (const AlertIndex::OpenAlert& alert : asset.open_alerts)
        open_alerts.emplace_back(alert.record.diagnosis).is_shelved =
            alert.record.is_shelved(event_log_.clock().wall());
    }
    return true;
  });
  if (is_current) output_.repeat_open_alerts(open_alerts, stop);
  return is_current;
}

void DeliveryWorker::work(const std::stop_token& stop) {
  using namespace std::chrono_literals;
  LogOnce failure_log;
  const std::optional<Duration> interval = output_.repeat_interval();
  for (SteadyTime next_repeat; !stop.stop_requested();) {
    try {
      if (interval && steady_now() >= next_repeat && repeat_open_alerts(stop))
        next_repeat = steady_now() + *interval;
      if (event_log_.await_event_after(cursor_, interval ? std::min<Duration>(*interval, 1s) : 1h, stop))
        deliver_pending(stop);
    } catch (const std::exception& error) {
      if (failure_log.is_due(error.what(), steady_now(), 1min))
        log_error(
            fmt::format("{}: cannot deliver events: {}. Trying again.", output_.address(), error.what()));
      std::this_thread::sleep_for(1s);
    }
  }
}

}  // namespace eigenwatch
