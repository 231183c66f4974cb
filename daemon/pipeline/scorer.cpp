#include "daemon/pipeline/scorer.h"

#include <algorithm>

namespace eigenwatch {
namespace {

using namespace std::chrono_literals;

constexpr const char* kAllInputs = "all inputs";
constexpr std::size_t kQueuedBatches = 16;
constexpr std::size_t kCheckpointWeight = 2 << 20;  // so that only a few wait in memory

// From the start of a stop. An asset whose turn comes too late keeps its last checkpoint.
constexpr auto kFitTimeout = 2s;
constexpr auto kCheckpointTimeout = 6s;

std::optional<Checkpoint> checkpoint_of(const Path& state_dir, const std::string& asset,
                                        EventWriter& event_writer) {
  try {
    return load_checkpoint(state_dir, asset);
  } catch (const NewerFormat&) {
    throw;
  } catch (const std::exception& error) {
    const std::string summary =
        fmt::format("{}. Its alerts come from the audit log, and its learning starts again.", error.what());
    log_warning(asset + ": " + summary);
    event_writer.record("checkpoint_refused", {{"asset", asset}, {"summary", summary}});
    return std::nullopt;
  }
}

}  // namespace

Scorer::Scorer(const Config& config, ModelCache& files, std::vector<std::string> inputs,
               const AssetContext& context, EventWriter& event_writer)
    : context_(context),
      event_writer_(event_writer),
      store_(config.state_dir),
      records_(config.record),
      checkpoint_every_(config.checkpoint_every),
      queue_("scoring", kQueuedBatches, context_.metrics) {
  const AlertIndex alert_index =
      event_writer_.event_log().with_index([](const AlertIndex& now) { return now; });
  for (const AssetSettings& asset : config.assets) {
    assets_.push_back(std::make_unique<LiveAsset>(asset, ModelManager(asset, store_, files), context_,
                                                  checkpoint_of(config.state_dir, asset.name, event_writer_),
                                                  alert_index.asset_alerts(asset.name)));
  }
  close_orphans(inputs);
  silence_.emplace(assets_, std::move(inputs), event_writer_, alert_index, kAllInputs);
  thread_ = std::jthread([this] { work(); });
}

void Scorer::close_orphans(std::vector<std::string> inputs) const {
  std::vector<std::string> assets;
  for (const auto& asset : assets_) assets.push_back(asset->settings().name);
  inputs.emplace_back(kAllInputs);
  event_writer_.close_orphans(assets, std::move(inputs));
}

void Scorer::visit(const std::function<void(const Runtime::Assets&)>& look) {
  run_in(queue_, [&] {
    Runtime::Assets all;
    for (const auto& asset : assets_) all.push_back(asset.get());
    look(all);
  });
}

void Scorer::configure(const Config& config, ModelCache& files, std::vector<std::string> inputs) {
  run_in(queue_, [&] {
    std::map<std::string, std::unique_ptr<LiveAsset>> before;
    for (auto& asset : std::exchange(assets_, {})) before[asset->settings().name].swap(asset);
    for (const AssetSettings& asset : config.assets) {
      if (auto known = before.extract(asset.name)) {
        assets_.emplace_back(std::move(known.mapped()))->reconfigure(asset, files);
      } else {
        assets_.push_back(std::make_unique<LiveAsset>(
            asset, ModelManager(asset, store_, files), context_, std::nullopt,
            event_writer_.event_log().with_index(
                [&](const AlertIndex& alert_index) { return alert_index.asset_alerts(asset.name); })));
      }
    }
    std::vector<std::string> gone;
    for (const auto& [name, asset] : std::exchange(before, {})) {
      asset->finish({});
      gone.push_back(name);
    }
    records_ = config.record.has_value();
    checkpoint_every_ = config.checkpoint_every;
    close_orphans(inputs);
    event_writer_.follow([&metrics = context_.metrics, gone](std::uint64_t) {
      for (const std::string& name : gone) metrics.forget_asset(name);
    });
    silence_->configure(std::move(inputs));
  });
}

void Scorer::set_inputs(std::vector<std::string> inputs) {
  run_in(queue_, [&] {
    close_orphans(inputs);
    silence_->configure(std::move(inputs));
  });
}

void Scorer::record(const Batch& batch) {
  std::string lines;
  for (const Batch::Entry& entry : batch.entries) {
    assets_[entry.source]->encode(batch.readings(entry), lines);
    lines += '\n';
  }
  if (!lines.empty()) context_.storage_writer.record(std::move(lines));
}

// By way of the event writer, so that it knows its place in the audit log, and is never ahead of it.
void Scorer::checkpoint(LiveAsset& asset, bool durable, std::function<void()> then) {
  event_writer_.follow(
      [&storage_writer = context_.storage_writer,
       taken = std::make_shared<Checkpoint>(asset.checkpoint(steady_now())), durable,
       then = std::move(then)](std::uint64_t sequence) {
        taken->sequence = sequence;
        storage_writer.save(taken, durable, then);
      },
      kCheckpointWeight);
}

void Scorer::checkpoint_next(SteadyTime now) {
  for (std::size_t i = 0; i < assets_.size(); ++i) {
    const std::size_t place = (next_to_checkpoint_ + i) % assets_.size();
    if (!assets_[place]->needs_checkpoint(now - checkpoint_every_)) continue;
    if (!context_.storage_writer.grants_checkpoint(now)) return;
    next_to_checkpoint_ = place + 1;
    return checkpoint(*assets_[place], true);
  }
}

void Scorer::run_periodic_tasks(SteadyTime time, bool input_drained) {
  for (const auto& asset : assets_) asset->tick(time, input_drained);
  if (input_drained) silence_->check(time);
  const SteadyTime now = steady_now();
  checkpoint_next(now);
  last_round_ = now;
  if (watchdog_.is_due(now)) watchdog_.notify(now, status_line(assets_.size(), event_writer_.event_log()));
}

// Each asset takes all of its readings in a backlog at once, while its state is in the processor's cache.
void Scorer::score(std::span<const Work> backlog) {
  queued_.resize(assets_.size());
  for (const Work& work : backlog) {
    for (const Batch::Entry& entry : work.input_batch.routed.batch.entries) {
      if (queued_[entry.source].empty()) due_.push_back(entry.source);
      queued_[entry.source].push_back({&work.input_batch, &entry});
    }
  }
  for (const std::size_t asset : std::exchange(due_, {})) {
    for (const auto& [input_batch, entry] : queued_[asset]) {
      silence_->heard(asset, input_batch->input, input_batch->time);
      assets_[asset]->take(input_batch->routed.batch.readings(*entry), input_batch->time);
    }
    queued_[asset].clear();
  }
}

void Scorer::take(std::span<const Work> backlog) {
  for (const auto& [asset, name] : backlog.front().input_batch.routed.new_slots)
    assets_[asset]->add_slot(name);
  score(backlog);
  for (const Work& work : backlog) {
    const Batch& batch = work.input_batch.routed.batch;
    if (records_) record(batch);
    if (!batch.entries.empty())
      context_.metrics.latency().Observe(to_seconds(steady_now() - work.input_batch.time));
  }
  const InputBatch& last = backlog.back().input_batch;
  if (!last.tick && last.time < next_round_) return;
  next_round_ = last.time + 50ms;
  run_periodic_tasks(last.time, last.tick);
}

void Scorer::work() {
  while (!queue_.finished()) {
    const std::vector<Work> waiting = queue_.pop_all(1h);
    for (auto first = waiting.begin(), end = first; first != waiting.end(); first = end) {
      end = std::ranges::find_if_not(first + 1, waiting.end(), &Work::is_only_readings);
      if (first->task || first->input_batch.tick) end = first + 1;
      first->task ? first->task() : take({first, end});
    }
  }
  const SteadyTime stop = steady_now();
  for (const auto& asset : assets_) asset->finish(stop + kFitTimeout);
  for (const auto& asset : assets_) {
    if (asset->needs_checkpoint(SteadyTime::max()) && steady_now() < stop + kCheckpointTimeout)
      checkpoint(*asset, false);
  }
}

void Scorer::finish() {
  queue_.close();
  thread_.join();
}

std::string Scorer::act(Action action) {
  std::future<void> saved;
  std::string done = run_in(queue_, [&] {
    LiveAsset& asset = asset_named(assets_, action.asset);
    std::string summary = asset.act(action);
    event_writer_.record_action(action, summary);
    auto [task, answer] = task_for([] {});
    saved = std::move(answer);
    checkpoint(asset, true, std::move(task));
    return summary;
  });
  await_result(std::move(saved));
  return done;
}

}  // namespace eigenwatch
