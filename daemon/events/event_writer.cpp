#include "daemon/events/event_writer.h"

#include "core/text.h"

namespace eigenwatch {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kEventQueueBytes = 8 << 20;
constexpr std::size_t kItemBytes = 1024;

}  // namespace

EventWriter::EventWriter(const Config& config, Metrics& metrics)
    : metrics_(metrics),
      event_log_(config, metrics),
      outputs_(config, event_log_, metrics),
      queue_("audit", kEventQueueBytes, metrics) {
  event_log_.with_index([&](const AlertIndex& alert_index) {
    for (const auto& [name, asset_alerts] : alert_index.by_subject) {
      if (!asset_alerts.open_alerts.empty())
        metrics(GaugeId::kAlerts, {name}).Set(static_cast<double>(asset_alerts.open_alerts.size()));
    }
  });
  thread_ = std::jthread([this] { work(); });
}

void EventWriter::adopt(const Config& config) {
  queue_.push({[this, audit = config.audit] {
    event_log_.configure(audit);
    outputs_.forget_others();
  }});
}

void EventWriter::set_outputs(const std::vector<OutputSettings>& outputs) {
  auto [task, answer] = task_for([&] { outputs_.configure(outputs); });
  queue_.push({.then = std::move(task)});
  await_result(std::move(answer));
}

void EventWriter::submit(Entry entry, std::size_t bytes) {
  queue_.push({[this, entry = std::move(entry)] {
                for (Json& record : event_log_.with_index(std::cref(entry)))
                  event_log_.enter(std::move(record));
              }},
              kItemBytes + bytes);
}

void EventWriter::publish(std::string topic, std::string payload) {
  const std::size_t bytes = topic.size() + payload.size();
  queue_.push({.then = [this, topic = std::move(topic),
                        payload = std::move(payload)] { outputs_.publish(topic, payload); }},
              bytes);
}

void EventWriter::follow(std::function<void(std::uint64_t)> then, std::size_t bytes) {
  const auto sequence = std::make_shared<std::uint64_t>();
  queue_.push({[this, sequence] {
                 *sequence = event_log_.with_index(
                     [](const AlertIndex& alert_index) { return alert_index.sequence; });
               },
               [sequence, then = std::move(then)] { then(*sequence); }},
              kItemBytes + bytes);
}

void EventWriter::settle() {
  if (event_log_.waited() > 1s || !queue_.await_room(0ms)) return;
  auto [task, answer] = task_for([] {});
  queue_.push({std::move(task)}, kItemBytes);
  answer.wait_for(1s);
}

void EventWriter::await_written() {
  auto [task, answer] = task_for([] {});
  queue_.push({.then = std::move(task)});
  await_result(std::move(answer));
}

void EventWriter::publish_event(const Json& event) {
  outputs_.publish_event(event);
  const std::string asset = event["asset"];
  const std::string change = event["event"];
  const std::string cause = event["cause"];
  metrics_(CounterId::kEvents, {asset, change, cause}).Increment();
  const std::size_t open_alerts = event_log_.with_index(
      [&](const AlertIndex& alert_index) { return alert_index.asset_alerts(asset).open_alerts.size(); });
  metrics_(GaugeId::kAlerts, {asset}).Set(static_cast<double>(open_alerts));
  const std::string line = fmt::format("{}: {} {} alert {}: {}", asset, change, cause,
                                       event["id"].get<std::string>(), event["summary"].get<std::string>());
  change == name_of(Change::kRaised) ? log_warning(line) : log_info(line);
}

void EventWriter::work() {
  for (bool last = false; !last;) {
    std::vector<Errand> afterwards;
    // One sync serves all that has gathered.
    for (Item& item : queue_.pop_all(1s)) {
      if (item.enter) item.enter();
      if (item.then) afterwards.push_back(std::move(item.then));
    }
    last = queue_.finished();
    for (const Json& event : event_log_.commit(last)) publish_event(event);
    for (const Errand& task : afterwards) task();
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
  metrics_(GaugeId::kAuditWait).Set(to_seconds(event_log_.waited()));
}

}  // namespace eigenwatch
