#include "daemon/events/output_set.h"

#include <set>

#include "io/digest.h"
#include "io/log.h"
#include "transport/base/reconcile.h"

namespace eigenwatch {

using namespace std::chrono_literals;

struct OutputSet::OpenOutput {
  OutputSettings settings;
  std::unique_ptr<Output> output;
  prometheus::Counter* failures = nullptr;
  std::optional<DeliveryWorker> delivery_worker;
  LogOnce slow_log;

  explicit OpenOutput(OutputSettings chosen) : settings(std::move(chosen)) {}

  bool adopts(const OutputSettings& wanted) {
    if (wanted.topic_prefix != settings.topic_prefix) return false;
    if (wanted.transport != settings.transport && !output->reconfigure(wanted.transport)) return false;
    settings = wanted;
    return true;
  }

  void publish(const std::string& topic, std::string_view payload) {
    if (output->publish(topic, payload)) return;
    failures->Increment();
    if (slow_log.is_due())
      log_warning(output->address() +
                  ": a receiver is too slow, and misses messages. Further losses are only counted.");
  }
};

OutputSet::OutputSet(const Config& config, const EventLog& event_log, Metrics& metrics)
    : cursor_folder_(config.state_dir / "outputs"), event_log_(event_log), metrics_(metrics) {
  configure(config.outputs);
}

OutputSet::~OutputSet() = default;

std::unique_ptr<OutputSet::OpenOutput> OutputSet::open(const OutputSettings& settings) const {
  auto opened = std::make_unique<OpenOutput>(settings);
  opened->output = settings.open(
      {.on_refusal = [&refused = metrics_(CounterId::kRefusedConnections)] { refused.Increment(); }});
  if (auto* reliable = dynamic_cast<ReliableOutput*>(opened->output.get())) {
    opened->delivery_worker.emplace(
        *reliable, event_log_, cursor_folder_ / file_name_for(reliable->address() + settings.topic_prefix),
        metrics_);
  }
  opened->failures = &metrics_(CounterId::kUnpublished, {opened->output->address()});
  return opened;
}

void OutputSet::configure(const std::vector<OutputSettings>& outputs) {
  const std::scoped_lock lock(mutex_);
  reconcile(
      outputs_, outputs, [&](const OutputSettings& settings) { return open(settings); }, [](const auto&) {});
}

void OutputSet::remove_unused_cursors() const {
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

void OutputSet::publish_event(const PublishedEvent& event) {
  const std::string payload = to_text(to_json(event));
  for (const auto& opened : outputs_) {
    if (!opened->delivery_worker) opened->publish(event.topic(), payload);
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
  for (const auto& opened : outputs_) result.push_back(opened->output->address());
  return result;
}

void OutputSet::update_metrics() const {
  const std::scoped_lock lock(mutex_);
  for (const auto& opened : outputs_) {
    if (opened->delivery_worker)
      metrics_(GaugeId::kOutputBacklog, {opened->output->address()})
          .Set(static_cast<double>(opened->delivery_worker->backlog()));
  }
}

}  // namespace eigenwatch
