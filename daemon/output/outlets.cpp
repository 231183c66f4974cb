#include "daemon/output/outlets.h"

#include <set>

#include "daemon/journal.h"
#include "daemon/transport/hook_ports.h"
#include "daemon/transport/mqtt_ports.h"
#include "daemon/transport/nats_ports.h"
#include "daemon/transport/rewire.h"
#include "daemon/transport/zmq_ports.h"
#include "io/digest.h"

namespace eigenwatch {

using namespace std::chrono_literals;

struct Outlets::Outlet {
  OutputSettings settings;
  std::unique_ptr<OutputPort> port;
  prometheus::Counter* failures = nullptr;
  std::optional<Courier> courier;
  bool has_complained = false;

  bool takes(const OutputSettings& wanted) {
    if (wanted.topic_prefix != settings.topic_prefix) return false;
    if (wanted.transport != settings.transport && !port->retune(wanted.transport)) return false;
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

Outlets::Outlets(const Config& config, const Chronicle& chronicle, Metrics& metrics)
    : cursor_folder_(config.state_dir / "outputs"), chronicle_(chronicle), metrics_(metrics) {
  configure(config.outputs);
}

Outlets::~Outlets() = default;

std::unique_ptr<Outlets::Outlet> Outlets::open(const OutputSettings& settings) const {
  auto outlet = std::make_unique<Outlet>();
  outlet->settings = settings;
  if (const auto* zmq = std::get_if<ZmqSettings>(&settings.transport)) {
    outlet->port =
        open_zmq_output(*zmq, [&refused = metrics_(Count::kRefusedConnections)] { refused.Increment(); });
  } else {
    const auto* hook = std::get_if<HookSettings>(&settings.transport);
    const auto* nats = std::get_if<NatsSettings>(&settings.transport);
    std::unique_ptr<ConfirmingPort> port =
        nats != nullptr ? open_nats_output(*nats)
        : hook != nullptr
            ? open_hook_output(*hook)
            : open_mqtt_output(std::get<MqttSettings>(settings.transport), settings.topic_prefix);
    outlet->courier.emplace(
        *port, chronicle_, cursor_folder_ / file_name_for(port->address() + settings.topic_prefix), metrics_);
    outlet->port = std::move(port);
  }
  outlet->failures = &metrics_(Count::kUnpublished, {outlet->port->address()});
  return outlet;
}

void Outlets::configure(const std::vector<OutputSettings>& outputs) {
  const std::scoped_lock lock(mutex_);
  rewire(
      outlets_, outputs, [&](const OutputSettings& settings) { return open(settings); }, [](const auto&) {});
}

void Outlets::forget_others() const {
  std::set<Path> cursors;
  for (const auto& outlet : outlets_) {
    if (outlet->courier) cursors.insert(outlet->courier->cursor_file());
  }
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(cursor_folder_, ignored)) {
    if (!entry.path().has_extension() && !cursors.contains(entry.path()))
      std::filesystem::remove(entry, ignored);
  }
}

void Outlets::publish_event(const Json& event) {
  const std::string payload = to_text(event);
  for (const auto& outlet : outlets_) {
    if (!outlet->courier) outlet->publish(topic_of(event), payload);
  }
}

void Outlets::publish(const std::string& topic, std::string_view payload) {
  for (const auto& outlet : outlets_) outlet->publish(topic, payload);
}

void Outlets::finish() const {
  const auto is_behind = [](const auto& outlet) { return outlet->courier && outlet->courier->backlog() > 0; };
  for (int i = 0; i < 100 && std::ranges::any_of(outlets_, is_behind); ++i) std::this_thread::sleep_for(10ms);
}

std::vector<std::string> Outlets::addresses() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> result;
  for (const auto& outlet : outlets_) result.push_back(outlet->port->address());
  return result;
}

void Outlets::update_metrics() const {
  const std::scoped_lock lock(mutex_);
  for (const auto& outlet : outlets_) {
    if (outlet->courier)
      metrics_(Level::kOutputBacklog, {outlet->port->address()})
          .Set(static_cast<double>(outlet->courier->backlog()));
  }
}

}  // namespace eigenwatch
