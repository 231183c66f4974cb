#include "daemon/events/output_set.h"

#include <set>

#include "io/digest.h"
#include "io/log.h"
#include "transport/base/reconcile.h"
#include "transport/mqtt/mqtt_endpoints.h"
#include "transport/nats/nats_endpoints.h"
#include "transport/notify/webhook_outputs.h"
#include "transport/zmq/zmq_endpoints.h"

namespace eigenwatch {

using namespace std::chrono_literals;

struct OutputSet::OpenOutput {
  OutputSettings settings;
  std::unique_ptr<Output> port;
  prometheus::Counter* failures = nullptr;
  std::optional<DeliveryWorker> delivery_worker;
  bool has_complained = false;

  bool takes(const OutputSettings& wanted) {
    if (wanted.topic_prefix != settings.topic_prefix) return false;
    if (wanted.transport != settings.transport && !port->reconfigure(wanted.transport)) return false;
    settings = wanted;
    return true;
  }

  void publish(const std::string& topic, std::string_view payload) {
    if (port->publish(topic, payload)) return;
    failures->Increment();
    if (!std::exchange(has_complained, true))
      log_warning(port->address() + ": a receiver is too slow, and misses messages; more are only counted.");
  }
};

OutputSet::OutputSet(const Config& config, const EventLog& event_log, Metrics& metrics)
    : cursor_folder_(config.state_dir / "outputs"), event_log_(event_log), metrics_(metrics) {
  configure(config.outputs);
}

OutputSet::~OutputSet() = default;

std::unique_ptr<OutputSet::OpenOutput> OutputSet::open(const OutputSettings& settings) const {
  auto opened = std::make_unique<OpenOutput>();
  opened->settings = settings;
  if (const auto* zmq = std::get_if<ZmqSettings>(&settings.transport)) {
    opened->port =
        open_zmq_output(*zmq, [&refused = metrics_(CounterId::kRefusedConnections)] { refused.Increment(); });
  } else {
    const auto* client = std::get_if<WebhookSettings>(&settings.transport);
    const auto* nats = std::get_if<NatsSettings>(&settings.transport);
    std::unique_ptr<ReliableOutput> port =
        nats != nullptr ? open_nats_output(*nats)
        : client != nullptr
            ? open_webhook_output(*client)
            : open_mqtt_output(std::get<MqttSettings>(settings.transport), settings.topic_prefix);
    opened->delivery_worker.emplace(
        *port, event_log_, cursor_folder_ / file_name_for(port->address() + settings.topic_prefix), metrics_);
    opened->port = std::move(port);
  }
  opened->failures = &metrics_(CounterId::kUnpublished, {opened->port->address()});
  return opened;
}

void OutputSet::configure(const std::vector<OutputSettings>& outputs) {
  const std::scoped_lock lock(mutex_);
  reconcile(
      outputs_, outputs, [&](const OutputSettings& settings) { return open(settings); }, [](const auto&) {});
}

void OutputSet::forget_others() const {
  std::set<Path> cursors;
  for (const auto& opened : outputs_) {
    if (opened->delivery_worker) cursors.insert(opened->delivery_worker->cursor_file());
  }
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(cursor_folder_, ignored)) {
    if (!entry.path().has_extension() && !cursors.contains(entry.path()))
      std::filesystem::remove(entry, ignored);
  }
}

void OutputSet::publish_event(const Json& event) {
  const std::string payload = to_text(event);
  for (const auto& opened : outputs_) {
    if (!opened->delivery_worker) opened->publish(topic_of(event), payload);
  }
}

void OutputSet::publish(const std::string& topic, std::string_view payload) {
  for (const auto& opened : outputs_) opened->publish(topic, payload);
}

void OutputSet::finish() const {
  const auto is_behind = [](const auto& opened) {
    return opened->delivery_worker && opened->delivery_worker->backlog() > 0;
  };
  for (int i = 0; i < 100 && std::ranges::any_of(outputs_, is_behind); ++i) std::this_thread::sleep_for(10ms);
}

std::vector<std::string> OutputSet::addresses() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> result;
  for (const auto& opened : outputs_) result.push_back(opened->port->address());
  return result;
}

void OutputSet::update_metrics() const {
  const std::scoped_lock lock(mutex_);
  for (const auto& opened : outputs_) {
    if (opened->delivery_worker)
      metrics_(GaugeId::kOutputBacklog, {opened->port->address()})
          .Set(static_cast<double>(opened->delivery_worker->backlog()));
  }
}

}  // namespace eigenwatch
