#include "daemon/receiver.h"

#include <fmt/core.h>

#include <utility>

#include "daemon/journal.h"
#include "daemon/transport/mqtt_ports.h"
#include "daemon/transport/zmq_ports.h"

namespace eigenwatch {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kMessagesAtOnce = 64;
constexpr std::size_t kValuesPerBatch = 16384;
constexpr auto kTick = 250ms;

std::vector<TagRules> rules_of(const Config& config) {
  std::vector<TagRules> rules;
  for (const AssetSettings& asset : config.assets)
    rules.push_back({asset.name, asset.tags, asset.tag_prefix});
  return rules;
}

}  // namespace

Receiver::Receiver(const Config& config, Metrics& metrics, bool lasting)
    : metrics_(metrics), router_(rules_of(config)) {
  for (const InputSettings& input : config.inputs) {
    const auto* zmq = std::get_if<ZmqSettings>(&input.transport);
    std::unique_ptr<InputPort> port =
        zmq != nullptr ? open_zmq_input(*zmq, input.topics)
                       : open_mqtt_input(std::get<MqttSettings>(input.transport), input.topics, lasting);
    prometheus::Counter& messages = metrics.messages(port->address());
    inlets_.push_back(
        {std::move(port), input.asset ? router_.find_asset(*input.asset) : std::nullopt, messages});
  }
}

std::vector<std::string> Receiver::addresses() const {
  std::vector<std::string> result;
  for (const Inlet& inlet : inlets_) result.push_back(inlet.port->address());
  return result;
}

void Receiver::expect(std::size_t asset, std::vector<std::string> sensors, bool open) {
  const std::scoped_lock lock(mutex_);
  expectations_.push_back({asset, std::move(sensors), open});
}

bool Receiver::receive(std::size_t input, const Sink& sink) {
  Inlet& inlet = inlets_[input];
  Arrivals arrivals{.input = input};
  Routed& routed = arrivals.routed;
  {
    const std::scoped_lock lock(mutex_);
    for (const auto& [asset, sensors, open] : std::exchange(expectations_, {}))
      router_.expect(asset, sensors, open, routed);
  }
  const std::function<void(const Delivery&)> take = [&](const Delivery& delivery) {
    const auto before = routed.rejected;
    if (delivery.retained || delivery.malformed) {
      routed.reject(delivery.retained ? Rejection::kRetained : Rejection::kBadShape);
    } else {
      const Message& message = decoder_.decode(delivery.payload, delivery.topic);
      const bool timed =
          std::ranges::all_of(message.reports, [](const Report& report) { return report.time.has_value(); });
      router_.route(message, {delivery.topic, inlet.asset, timed ? Time() : wall_now()}, routed);
    }
    // The first of each kind is shown, and the rest only counted, so that bad input cannot flood the journal.
    for (std::size_t reason = 0; routed.rejected != before && reason < before.size(); ++reason) {
      if (routed.rejected[reason] == before[reason] || std::exchange(explained_[reason], true)) continue;
      log_warning(fmt::format("Skipped a message ({}); more like it are only counted: {}",
                              kNames<Rejection>[reason], excerpt(delivery.payload)));
    }
  };

  std::size_t total = 0;
  bool more = true;
  while (more && routed.batch.values.size() < kValuesPerBatch && total < kValuesPerBatch) {
    const std::size_t count = inlet.port->receive(kMessagesAtOnce, take);
    if (total == 0 && count == kMessagesAtOnce) routed.batch.values.reserve(2 * kValuesPerBatch);
    total += count;
    more = count == kMessagesAtOnce;
  }
  if (total == 0 && routed.new_slots.empty()) return false;
  received_ += total;
  inlet.messages.Increment(static_cast<double>(total));
  if (routed.unmatched > 0) metrics_.unmatched().Increment(static_cast<double>(routed.unmatched));
  for (std::size_t reason = 0; reason < routed.rejected.size(); ++reason) {
    if (routed.rejected[reason] > 0)
      metrics_.rejected(static_cast<Rejection>(reason))
          .Increment(static_cast<double>(routed.rejected[reason]));
  }
  arrivals.time = steady_now();
  sink(std::move(arrivals));
  return more;
}

bool Receiver::receive_all(const Sink& sink) {
  bool more = false;
  for (std::size_t input = 0; input < inlets_.size(); ++input) more |= receive(input, sink);
  return more;
}

void Receiver::poll(const Sink& sink, const Wakeup& interrupt) {
  const SteadyTime start =
      steady_now();  // the inputs are known to have been drained as of then, and no later
  if (receive_all(sink)) return;
  if (start >= next_tick_) {
    next_tick_ = start + kTick;
    sink({.time = start, .tick = true});
  }
  std::vector<int> descriptors{interrupt.descriptor()};
  for (const Inlet& inlet : inlets_) descriptors.push_back(inlet.port->descriptor());
  wait_for_any(descriptors, kTick);
  interrupt.reset();
}

void Receiver::drain(const Sink& sink) {
  const SteadyTime deadline = steady_now() + 2s;
  std::vector<int> descriptors;
  for (Inlet& inlet : inlets_) {
    inlet.port->close();
    descriptors.push_back(inlet.port->descriptor());
  }
  // What a sender has handed over may still be on its way through the kernel.
  for (SteadyTime last = steady_now(); steady_now() < std::min(last + 50ms, deadline);) {
    const std::uint64_t before = received_;
    if (!receive_all(sink)) wait_for_any(descriptors, 10ms);
    if (received_ > before) last = steady_now();
  }
}

}  // namespace eigenwatch
