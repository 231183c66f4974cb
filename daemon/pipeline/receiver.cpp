#include "daemon/pipeline/receiver.h"

#include <utility>

#include "transport/base/reconcile.h"

namespace eigenwatch {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kMessagesAtOnce = 64;
constexpr std::size_t kValuesPerBatch = 16384;
constexpr std::size_t kBytesPerTurn = 4 << 20;  // of one input, before the others and the signals get theirs
constexpr auto kTick = 250ms;

}  // namespace

bool Receiver::OpenInput::adopts(const InputSettings& wanted) {
  if (wanted.topics != settings.topics) return false;
  if (wanted.transport != settings.transport && !input->reconfigure(wanted.transport)) return false;
  settings = wanted;
  return true;
}

Receiver::Receiver(const Config& config, Metrics& metrics, const Clock& clock, bool is_persistent, Sink sink)
    : is_persistent_(is_persistent),
      sink_(std::move(sink)),
      context_{metrics, clock},
      reader_(config.assets, context_) {
  reader_.router().on_group = [this] {
    if (batch_.routed.batch.values.size() >= 2 * kValuesPerBatch) pass_on();
  };
  set_inputs(config.inputs);
}

std::unique_ptr<Receiver::OpenInput> Receiver::open(const InputSettings& settings) const {
  Metrics& metrics = context_.metrics;
  std::unique_ptr<Input> input = settings.open(
      {is_persistent_, [&refused = metrics(CounterId::kRefusedConnections)] { refused.Increment(); }});
  const Metrics::Labels address{input->address()};
  return std::make_unique<OpenInput>(
      OpenInput{settings, std::move(input), std::make_unique<InputDecoder>(settings.mapping, context_.clock),
                metrics(CounterId::kMessages, address), metrics(CounterId::kDisconnections, address)});
}

void Receiver::set_inputs(const std::vector<InputSettings>& inputs) {
  reconcile(
      inputs_, inputs, [&](const InputSettings& settings) { return open(settings); },
      [&](const std::vector<OpenInput*>& leaving) { drain(leaving); });
  for (const auto& opened : inputs_) {
    if (opened->decoder->mapping() != opened->settings.mapping)
      opened->decoder = std::make_unique<InputDecoder>(opened->settings.mapping, context_.clock);
  }
}

std::vector<std::string> Receiver::addresses() const {
  std::vector<std::string> result;
  for (const auto& opened : inputs_) result.push_back(opened->input->address());
  return result;
}

void Receiver::pass_on() {
  reader_.count_skipped(batch_.routed);
  sink_(std::exchange(batch_, {.input = batch_.input, .time = batch_.time}));
}

bool Receiver::receive(std::size_t index) {
  OpenInput& opened = *inputs_[index];
  batch_.input = index;
  batch_.time = context_.clock.steady();
  RoutedReadings& routed = batch_.routed;
  reader_.apply_expectations(routed);
  const std::optional<std::size_t> asset =
      opened.settings.asset ? reader_.router().find_asset(*opened.settings.asset) : std::nullopt;
  std::size_t bytes = 0;
  const std::function<void(const ReceivedMessage&)> take_one = [&](const ReceivedMessage& message) {
    bytes += message.payload.size() + 64;
    const auto is_own = [&](const std::string& prefix) { return message.topic.starts_with(prefix); };
    if (std::ranges::any_of(opened.settings.own_topics, is_own)) return;
    const std::optional<Reply> reply = reader_.read(message, *opened.decoder, asset, routed);
    // A dry run changes nothing, so it sends nothing either.
    if (reply && is_persistent_) opened.input->send(reply->topic, reply->payload);
  };
  std::size_t total = 0;
  bool more = true;
  while (more && routed.batch.values.size() < kValuesPerBatch && bytes < kBytesPerTurn) {
    const std::size_t count = opened.input->receive(kMessagesAtOnce, take_one);
    if (total == 0 && count == kMessagesAtOnce) routed.batch.values.reserve(2 * kValuesPerBatch);
    total += count;
    more = count == kMessagesAtOnce;
  }
  opened.disconnections.Increment(static_cast<double>(opened.input->take_disconnections()));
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

void Receiver::report_refusals(SteadyTime now) {
  if (now < next_refusal_check_) return;
  next_refusal_check_ = now + kTick;
  InputRefusals refusals;
  for (const auto& opened : inputs_) {
    const std::optional<std::string> refusal = opened->input->refusal();
    if (!refusal) continue;
    std::string& all = refusals[opened->input->address()];
    all += (all.empty() || refusal->empty() ? "" : " ") + *refusal;
  }
  if (refusals == refusals_) return;
  refusals_ = std::move(refusals);
  sink_({.time = now, .refusals = refusals_});
}

void Receiver::poll(const Wakeup& interrupt) {
  // The inputs are known to have been drained as of now, and no later.
  const SteadyTime start = context_.clock.steady();
  report_refusals(start);
  if (receive_all()) return;
  if (start >= next_tick_) {
    next_tick_ = start + kTick;
    sink_({.time = start, .is_tick = true});
  }
  std::vector<int> descriptors{interrupt.descriptor()};
  for (const auto& opened : inputs_) descriptors.push_back(opened->input->descriptor());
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
    opened->input->close();
    descriptors.push_back(opened->input->descriptor());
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
