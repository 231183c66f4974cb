#include "daemon/events/event_writer.h"

namespace eigenwatch {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kEventQueueBytes = 8 << 20;
constexpr std::size_t kItemBytes = 1024;

}  // namespace

EventWriter::EventWriter(const Config& config, Metrics& metrics, const Clock& clock)
    : AuditRecorder(clock),
      metrics_(metrics),
      event_log_(config, metrics, clock),
      outputs_(config, event_log_, metrics),
      queue_("audit", kEventQueueBytes, metrics) {
  event_log_.with_index([&](const AlertIndex& index) {
    for (const auto& [name, asset] : index.assets) {
      if (!asset.open_alerts.empty())
        metrics(GaugeId::kAlerts, {name}).Set(static_cast<double>(asset.open_alerts.size()));
    }
  });
  thread_ = std::jthread([this] { work(); });
}

void EventWriter::adopt(const Config& config) {
  queue_.push({[this, audit = config.audit] {
    event_log_.configure(audit);
    outputs_.remove_unused_cursors();
  }});
}

void EventWriter::set_outputs(const std::vector<OutputSettings>& outputs) {
  auto [task, result] = task_for([&] { outputs_.configure(outputs); });
  queue_.push({.after_write = std::move(task)});
  await_result(std::move(result));
}

void EventWriter::submit(Entry entry, std::size_t bytes) {
  queue_.push({[this, entry = std::move(entry)] {
                for (Json& record : event_log_.with_index(std::cref(entry)))
                  event_log_.append(std::move(record));
              }},
              kItemBytes + bytes);
}

void EventWriter::publish(std::string topic, std::string payload) {
  const std::size_t bytes = topic.size() + payload.size();
  queue_.push({.after_write = [this, topic = std::move(topic),
                               payload = std::move(payload)] { outputs_.publish(topic, payload); }},
              bytes);
}

std::future<void> EventWriter::run_before_next_record(std::function<void()> write) {
  // The result must not keep what `write` holds alive, as a packaged task's would.
  auto [task, result] = task_for([write = std::move(write)]() mutable { std::exchange(write, {})(); });
  queue_.push({std::move(task)}, kItemBytes);
  return std::move(result);
}

void EventWriter::run_after_written(std::function<void(std::uint64_t)> then, std::size_t bytes) {
  const auto sequence = std::make_shared<std::uint64_t>();
  queue_.push({[this, sequence] {
                 *sequence = event_log_.with_index([](const AlertIndex& index) { return index.sequence; });
               },
               [sequence, then = std::move(then)] { then(*sequence); }},
              kItemBytes + bytes);
}

void EventWriter::await_indexed() {
  if (event_log_.write_duration() <= 1s && queue_.await_room(0ms)) run_before_next_record([] {}).wait_for(1s);
}

void EventWriter::await_written() {
  auto [task, result] = task_for([] {});
  queue_.push({.after_write = std::move(task)});
  await_result(std::move(result));
}

void EventWriter::publish_event(const PublishedEvent& event) {
  outputs_.publish_event(event);
  const std::string change(name_of(event.change));
  const std::string cause(name_of(event.cause));
  metrics_(CounterId::kEvents, {event.asset, change, cause}).Increment();
  const std::size_t open = event_log_.with_index(
      [&](const AlertIndex& index) { return index.of(event.asset).open_alerts.size(); });
  metrics_(GaugeId::kAlerts, {event.asset}).Set(static_cast<double>(open));
  const std::string line =
      fmt::format("{}: {} {} alert {}: {}", event.asset, change, cause, event.id, event.summary);
  event.change == Change::kRaised ? log_warning(line) : log_info(line);
}

// One sync of the disk serves all the items that have gathered.
void EventWriter::work() {
  for (bool is_last = false; !is_last;) {
    const std::vector<Item> items = queue_.pop_all(1s);
    for (const Item& item : items) {
      if (item.before_write) queue_.run_guarded(item.before_write);
    }
    is_last = queue_.finished();
    queue_.run_guarded([&] {
      for (const PublishedEvent& event : event_log_.commit(is_last))
        queue_.run_guarded([&] { publish_event(event); });
    });
    for (const Item& item : items) {
      if (item.after_write) queue_.run_guarded(item.after_write);
    }
  }
  outputs_.finish();
}

void EventWriter::finish() {
  queue_.close();
  thread_.join();
}

void EventWriter::update_metrics() const {
  queue_.update_metrics();
  outputs_.update_metrics();
  metrics_(GaugeId::kAuditWait).Set(to_seconds(event_log_.write_duration()));
}

}  // namespace eigenwatch
