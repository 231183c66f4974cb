#include "daemon/herald.h"

#include <fmt/core.h>

#include "core/error.h"
#include "daemon/clock.h"
#include "daemon/journal.h"
#include "daemon/transport/mqtt_ports.h"
#include "daemon/transport/zmq_ports.h"
#include "store/event_json.h"

namespace eigenwatch {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kQueued = 4096;
constexpr std::size_t kMostBacklog = 10000;  // while the disk fails

}  // namespace

Herald::Herald(const Config& config, Metrics& metrics)
    : metrics_(metrics), audit_(config.state_dir / "audit", wall_now()), queue_(kQueued) {
  for (const OutputSettings& output : config.outputs) {
    const auto* zmq = std::get_if<ZmqSettings>(&output.transport);
    std::unique_ptr<OutputPort> port =
        zmq != nullptr ? open_zmq_output(*zmq) : open_mqtt_output(std::get<MqttSettings>(output.transport));
    addresses_.push_back(port->address());
    outlets_.push_back({std::move(port), output.topic_prefix, metrics.unpublished(addresses_.back())});
  }
  thread_ = std::jthread([this] { work(); });
}

void Herald::announce(Event event) { queue_.push({.event = std::move(event)}); }

void Herald::record(std::string_view type, const Json& fields, std::function<void()> then) {
  queue_.push({.record = audit_record(type, wall_now(), fields), .then = std::move(then)});
}

void Herald::publish(std::string topic, std::string payload) {
  queue_.push({.topic = std::move(topic), .payload = std::move(payload)});
}

void Herald::keep(Json record) {
  if (backlog_.size() < kMostBacklog) {
    backlog_.push_back(std::move(record));
  } else {
    ++lost_;
  }
}

// A failing disk must not silence the alerts, so its records wait in memory.
void Herald::write_backlog() {
  if (lost_ > 0)
    backlog_.push_back(audit_record(
        "gap", wall_now(),
        {{"summary", "Records were lost while the log could not be written."}, {"records", lost_}}));
  try {
    audit_.append(backlog_);
    metrics_.audit_records().Increment(static_cast<double>(backlog_.size()));
    backlog_.clear();
    lost_ = 0;
    if (degraded_.exchange(false)) log_info("The audit log is being written again.");
  } catch (const std::exception& error) {
    if (lost_ > 0) backlog_.pop_back();
    if (!degraded_.exchange(true))
      log_error(fmt::format("{}. Alerts go on, marked as not durable.", error.what()));
  }
  metrics_.audit_backlog().Set(static_cast<double>(backlog_.size()));
}

void Herald::send(Item& item) {
  if (const std::optional<Event>& event = item.event) {
    if (degraded_) item.record["durable"] = false;
    item.topic = fmt::format("alerts/{}/{}", event->asset, name_of(event->cause));
    item.payload = to_text(item.record);
    metrics_.events(*event).Increment();
    const std::string line = fmt::format("{}: {} {} alert {}: {}", event->asset, name_of(event->change),
                                         name_of(event->cause), event->id, event->summary);
    event->change == Change::kRaised ? log_warning(line) : log_info(line);
  }
  for (Outlet& outlet : outlets_) {
    if (!item.topic.empty() && !outlet.port->publish(outlet.prefix + item.topic, item.payload))
      outlet.failures.Increment();
  }
  if (item.then) item.then();
}

void Herald::work() {
  std::vector<Item> items;
  SteadyTime retry;
  while (!queue_.finished()) {
    // One sync serves all that has gathered.
    for (auto next = queue_.pop(degraded_ ? std::optional(1000ms) : std::nullopt); next;
         next = queue_.pop(0ms)) {
      items.push_back(std::move(*next));
      if (items.size() == kQueued) break;
    }
    for (Item& item : items) {
      if (item.event) {
        item.record = to_json(*item.event);
        Json record = audit_record("alert", wall_now(), item.record);
        record["evidence"] = evidence_of(*item.event);
        keep(std::move(record));
      } else if (!item.record.is_null()) {
        keep(std::move(item.record));
      }
    }
    if (!backlog_.empty() && (!degraded_ || steady_now() >= retry || queue_.finished())) {
      write_backlog();
      retry = steady_now() + 900ms;
    }
    for (Item& item : items) send(item);
    items.clear();
  }
}

}  // namespace eigenwatch
