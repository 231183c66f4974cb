#include "daemon/receiver.h"

#include <utility>

#include "daemon/transport/mqtt_ports.h"
#include "daemon/transport/nats_ports.h"
#include "daemon/transport/rewire.h"
#include "daemon/transport/zmq_ports.h"

namespace eigenwatch {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kMessagesAtOnce = 64;
constexpr std::size_t kValuesPerBatch = 16384;
constexpr std::size_t kBytesPerTurn = 4 << 20;  // of one input, before the others and the signals get theirs
constexpr auto kTick = 250ms;

}  // namespace

bool Receiver::Inlet::takes(const InputSettings& wanted) {
  if (wanted.topics != settings.topics) return false;
  if (wanted.transport != settings.transport && !port->retune(wanted.transport)) return false;
  settings = wanted;
  return true;
}

Receiver::Receiver(const Config& config, Metrics& metrics, bool lasting, Sink sink)
    : metrics_(metrics), lasting_(lasting), sink_(std::move(sink)), intake_(metrics), router_({}) {
  router_.on_report = [this] {
    if (arrivals_.routed.batch.values.size() >= 2 * kValuesPerBatch) pass_on();
  };
  set_assets(config.assets);
  set_inputs(config.inputs);
}

std::unique_ptr<Receiver::Inlet> Receiver::open(const InputSettings& settings) const {
  const auto* zmq = std::get_if<ZmqSettings>(&settings.transport);
  const auto* nats = std::get_if<NatsSettings>(&settings.transport);
  std::unique_ptr<InputPort> port =
      nats != nullptr ? overhear_nats(*nats)
      : zmq != nullptr
          ? open_zmq_input(*zmq, settings.topics,
                           [&refused = metrics_(Count::kRefusedConnections)] { refused.Increment(); })
          : open_mqtt_input(std::get<MqttSettings>(settings.transport), settings.topics, lasting_);
  const Metrics::Labels address{port->address()};
  return std::make_unique<Inlet>(Inlet{settings, std::move(port), metrics_(Count::kMessages, address),
                                       metrics_(Count::kDisconnections, address)});
}

void Receiver::set_inputs(const std::vector<InputSettings>& inputs) {
  rewire(
      inlets_, inputs, [&](const InputSettings& settings) { return open(settings); },
      [&](const std::vector<Inlet*>& leaving) { drain(leaving); });
}

void Receiver::set_assets(const std::vector<AssetSettings>& assets) {
  router_.configure(tag_rules_of(assets));
}

std::vector<std::string> Receiver::addresses() const {
  std::vector<std::string> result;
  for (const auto& inlet : inlets_) result.push_back(inlet->port->address());
  return result;
}

void Receiver::expect(const std::string& asset, std::vector<std::string> sensors, bool open) {
  const std::scoped_lock lock(mutex_);
  expectations_.push_back({asset, std::move(sensors), open});
}

void Receiver::pass_on() {
  intake_.count(arrivals_.routed);
  sink_(std::exchange(arrivals_, {.input = arrivals_.input, .time = arrivals_.time}));
}

bool Receiver::receive(std::size_t input) {
  Inlet& inlet = *inlets_[input];
  arrivals_.input = input;
  arrivals_.time = steady_now();
  Routed& routed = arrivals_.routed;
  {
    const std::scoped_lock lock(mutex_);
    for (const auto& [name, sensors, open] : std::exchange(expectations_, {})) {
      if (const auto asset = router_.find_asset(name)) router_.expect(*asset, sensors, open, routed);
    }
  }
  const std::optional<std::size_t> asset =
      inlet.settings.asset ? router_.find_asset(*inlet.settings.asset) : std::nullopt;
  std::size_t bytes = 0;
  const std::function<void(const Delivery&)> take_one = [&](const Delivery& delivery) {
    bytes += delivery.payload.size() + 64;
    intake_.take(delivery, asset, router_, routed);
  };
  std::size_t total = 0;
  bool more = true;
  while (more && routed.batch.values.size() < kValuesPerBatch && bytes < kBytesPerTurn) {
    const std::size_t count = inlet.port->receive(kMessagesAtOnce, take_one);
    if (total == 0 && count == kMessagesAtOnce) routed.batch.values.reserve(2 * kValuesPerBatch);
    total += count;
    more = count == kMessagesAtOnce;
  }
  inlet.disconnections.Increment(static_cast<double>(inlet.port->take_disconnections()));
  if (total == 0 && routed.new_slots.empty()) return false;
  inlet.messages.Increment(static_cast<double>(total));
  pass_on();
  return more;
}

bool Receiver::receive_all() {
  bool more = false;
  for (std::size_t input = 0; input < inlets_.size(); ++input) more |= receive(input);
  return more;
}

void Receiver::poll(const Wakeup& interrupt) {
  // The inputs are known to have been drained as of now, and no later.
  const SteadyTime start = steady_now();
  if (receive_all()) return;
  if (start >= next_tick_) {
    next_tick_ = start + kTick;
    sink_({.time = start, .tick = true});
  }
  std::vector<int> descriptors{interrupt.descriptor()};
  for (const auto& inlet : inlets_) descriptors.push_back(inlet->port->descriptor());
  wait_for_any(descriptors, kTick);
  interrupt.reset();
}

void Receiver::drain() {
  std::vector<Inlet*> all;
  for (const auto& inlet : inlets_) all.push_back(inlet.get());
  drain(all);
}

void Receiver::drain(const std::vector<Inlet*>& leaving) {
  const SteadyTime deadline = steady_now() + 2s;
  std::vector<int> descriptors;
  for (Inlet* inlet : leaving) {
    inlet->port->close();
    descriptors.push_back(inlet->port->descriptor());
  }
  const auto received = [&] {
    double count = 0;
    for (const Inlet* inlet : leaving) count += inlet->messages.Value();
    return count;
  };
  // What a sender has handed over may still be on its way through the kernel.
  for (SteadyTime last = steady_now(); steady_now() < std::min(last + 50ms, deadline);) {
    const double before = received();
    if (!receive_all()) wait_for_any(descriptors, 10ms);
    if (received() > before) last = steady_now();
  }
}

}  // namespace eigenwatch
