#include "daemon/pipeline/receiver.h"

#include <utility>

#include "transport/base/reconcile.h"
#include "transport/mqtt/mqtt_endpoints.h"
#include "transport/nats/nats_endpoints.h"
#include "transport/zmq/zmq_endpoints.h"

namespace eigenwatch {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kMessagesAtOnce = 64;
constexpr std::size_t kValuesPerBatch = 16384;
constexpr std::size_t kBytesPerTurn = 4 << 20;  // of one input, before the others and the signals get theirs
constexpr auto kTick = 250ms;

}  // namespace

bool Receiver::OpenInput::takes(const InputSettings& wanted) {
  if (wanted.topics != settings.topics) return false;
  if (wanted.transport != settings.transport && !port->reconfigure(wanted.transport)) return false;
  settings = wanted;
  return true;
}

Receiver::Receiver(const Config& config, Metrics& metrics, bool persistent, Sink sink)
    : metrics_(metrics), persistent_(persistent), sink_(std::move(sink)), reader_(metrics), router_({}) {
  router_.on_report = [this] {
    if (input_batch_.routed.batch.values.size() >= 2 * kValuesPerBatch) pass_on();
  };
  set_assets(config.assets);
  set_inputs(config.inputs);
}

std::unique_ptr<Receiver::OpenInput> Receiver::open(const InputSettings& settings) const {
  const auto* zmq = std::get_if<ZmqSettings>(&settings.transport);
  const auto* nats = std::get_if<NatsSettings>(&settings.transport);
  std::unique_ptr<Input> port =
      nats != nullptr ? open_nats_listener(*nats)
      : zmq != nullptr
          ? open_zmq_input(*zmq, settings.topics,
                           [&refused = metrics_(CounterId::kRefusedConnections)] { refused.Increment(); })
          : open_mqtt_input(std::get<MqttSettings>(settings.transport), settings.topics, persistent_);
  const Metrics::Labels address{port->address()};
  return std::make_unique<OpenInput>(OpenInput{settings, std::move(port),
                                               metrics_(CounterId::kMessages, address),
                                               metrics_(CounterId::kDisconnections, address)});
}

void Receiver::set_inputs(const std::vector<InputSettings>& inputs) {
  reconcile(
      inputs_, inputs, [&](const InputSettings& settings) { return open(settings); },
      [&](const std::vector<OpenInput*>& leaving) { drain(leaving); });
}

void Receiver::set_assets(const std::vector<AssetSettings>& assets) {
  router_.configure(tag_rules_of(assets));
}

std::vector<std::string> Receiver::addresses() const {
  std::vector<std::string> result;
  for (const auto& opened : inputs_) result.push_back(opened->port->address());
  return result;
}

void Receiver::expect(const std::string& asset, std::vector<std::string> sensors, bool open) {
  const std::scoped_lock lock(mutex_);
  expectations_.push_back({asset, std::move(sensors), open});
}

void Receiver::pass_on() {
  reader_.count(input_batch_.routed);
  sink_(std::exchange(input_batch_, {.input = input_batch_.input, .time = input_batch_.time}));
}

bool Receiver::receive(std::size_t input) {
  OpenInput& opened = *inputs_[input];
  input_batch_.input = input;
  input_batch_.time = steady_now();
  RoutedReadings& routed = input_batch_.routed;
  {
    const std::scoped_lock lock(mutex_);
    for (const auto& [name, sensors, open] : std::exchange(expectations_, {})) {
      if (const auto asset = router_.find_asset(name)) router_.expect(*asset, sensors, open, routed);
    }
  }
  const std::optional<std::size_t> asset =
      opened.settings.asset ? router_.find_asset(*opened.settings.asset) : std::nullopt;
  std::size_t bytes = 0;
  const std::function<void(const ReceivedMessage&)> take_one = [&](const ReceivedMessage& delivery) {
    bytes += delivery.payload.size() + 64;
    reader_.take(delivery, asset, router_, routed);
  };
  std::size_t total = 0;
  bool more = true;
  while (more && routed.batch.values.size() < kValuesPerBatch && bytes < kBytesPerTurn) {
    const std::size_t count = opened.port->receive(kMessagesAtOnce, take_one);
    if (total == 0 && count == kMessagesAtOnce) routed.batch.values.reserve(2 * kValuesPerBatch);
    total += count;
    more = count == kMessagesAtOnce;
  }
  opened.disconnections.Increment(static_cast<double>(opened.port->take_disconnections()));
  if (total == 0 && routed.new_slots.empty()) return false;
  opened.messages.Increment(static_cast<double>(total));
  pass_on();
  return more;
}

bool Receiver::receive_all() {
  bool more = false;
  for (std::size_t input = 0; input < inputs_.size(); ++input) more |= receive(input);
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
  for (const auto& opened : inputs_) descriptors.push_back(opened->port->descriptor());
  wait_for_any(descriptors, kTick);
  interrupt.reset();
}

void Receiver::drain() {
  std::vector<OpenInput*> all;
  for (const auto& opened : inputs_) all.push_back(opened.get());
  drain(all);
}

void Receiver::drain(const std::vector<OpenInput*>& leaving) {
  const SteadyTime deadline = steady_now() + 2s;
  std::vector<int> descriptors;
  for (OpenInput* opened : leaving) {
    opened->port->close();
    descriptors.push_back(opened->port->descriptor());
  }
  const auto received = [&] {
    double count = 0;
    for (const OpenInput* opened : leaving) count += opened->messages.Value();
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
