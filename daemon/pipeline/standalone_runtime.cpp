#include "daemon/pipeline/standalone_runtime.h"

namespace eigenwatch {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kQueuedBatches = 16;
constexpr auto kRoundUnderLoad = 50ms;

// From the start of a stop.
constexpr auto kFitTimeout = 2s;
constexpr auto kCheckpointTimeout = 6s;

}  // namespace

StandaloneRuntime::StandaloneRuntime(const Config& config, const SharedServices& services)
    : services_(services),
      receiver_(config, services.metrics, services.clock, true,
                [this](InputBatch batch) { thread_.submit(std::move(batch)); }),
      checkpoints_(services),
      refusal_alerts_(services.event_writer, services.clock),
      checkpoint_every_(config.checkpoint_every),
      is_recording_(config.record),
      thread_(services, kQueuedBatches) {}

void StandaloneRuntime::start(const Config& config, ModelCache& cache) {
  const EventLog& log = services_.event_writer.event_log();
  std::vector<AssetPipeline::AssetStart> assets;
  for (const AssetSettings& asset : config.assets) {
    assets.push_back({asset, ModelManager(asset, ModelStore(config.state_dir), cache),
                      checkpoints_.load(config.state_dir, asset.name)});
  }
  const AlertIndex alerts = log.index_copy();
  pipeline_.emplace(AssetContext{services_, services_.event_writer,
                                 log.follows_crash() ? StartReason::kAfterCrash : StartReason::kAfterStop,
                                 std::bind_front(&MessageReader::expect, &receiver_.reader())},
                    std::move(assets), alerts, addresses(), kAllInputs);
  refusal_alerts_.restore(alerts, addresses());
  thread_.start({[this](const InputBatch& batch) { take(batch); },
                 [this] {
                   pipeline_->flush();
                   if (last_batch_ >= next_round_)
                     run_periodic_tasks(last_batch_, AssetPipeline::InputState::kBacklog);
                 }});
}

void StandaloneRuntime::take(const InputBatch& batch) {
  last_batch_ = batch.time;
  if (batch.refusals) refusal_alerts_.update(*batch.refusals);
  pipeline_->add(batch);
  if (is_recording_) record(batch.routed.batch);
  if (!batch.is_tick) return;
  pipeline_->flush();
  run_periodic_tasks(batch.time, AssetPipeline::InputState::kDrained);
}

void StandaloneRuntime::record(const Batch& batch) {
  std::string lines;
  for (const Batch::Entry& entry : batch.entries) {
    pipeline_->assets()[entry.source]->encode(batch.readings(entry), lines);
    lines += '\n';
  }
  if (!lines.empty()) services_.storage.record(std::move(lines));
}

void StandaloneRuntime::run_periodic_tasks(SteadyTime time, AssetPipeline::InputState inputs) {
  next_round_ = time + kRoundUnderLoad;
  pipeline_->tick(time, inputs);
  checkpoints_.save_next(pipeline_->assets(), checkpoint_every_);
  thread_.note_round(pipeline_->assets().size());
}

void StandaloneRuntime::finish() {
  receiver_.drain();
  thread_.close();
  thread_.join();
  const SteadyTime stop = services_.clock.steady();
  for (const auto& asset : pipeline_->assets()) asset->finish(stop + kFitTimeout);
  checkpoints_.save_all(pipeline_->assets(), stop + kCheckpointTimeout);
}

std::vector<std::string> StandaloneRuntime::assets_with_lost_models() const {
  std::vector<std::string> names;
  for (const auto& asset : pipeline_->assets()) {
    if (!asset->model_saver().problem().empty()) names.push_back(asset->name());
  }
  return names;
}

OpenedModels StandaloneRuntime::open_models(const Config& config, ModelCache& cache) {
  std::set<std::string> serving;
  std::set<std::string> learning;
  visit([&](const Assets& assets) {
    for (const LiveAsset* asset : assets) {
      if (!asset->models().is_damaged())
        (asset->models().in_service() ? serving : learning).insert(asset->name());
    }
  });
  OpenedModels opened;
  for (const AssetSettings& asset : config.assets) {
    if (!serving.contains(asset.name) && !(asset.learn && learning.contains(asset.name)))
      opened.try_emplace(asset.name, asset, ModelStore(config.state_dir), cache);
  }
  return opened;
}

// Whether it succeeds or not, the inputs are numbered anew.
void StandaloneRuntime::connect(const Config& config) {
  const auto renumber = [this] {
    thread_.call([this, inputs = addresses()] {
      pipeline_->set_inputs(inputs);
      refusal_alerts_.keep_only(inputs);
    });
  };
  try {
    receiver_.set_inputs(config.inputs);
  } catch (...) {
    renumber();
    throw;
  }
  renumber();
}

void StandaloneRuntime::configure(const Config& config, ModelCache& cache, OpenedModels opened) {
  receiver_.reader().set_assets(config.assets);
  const AlertIndex alerts = services_.event_writer.event_log().index_copy();
  const std::vector<std::string> removed = thread_.call([&] {
    is_recording_ = config.record.has_value();
    checkpoint_every_ = config.checkpoint_every;
    return pipeline_->configure(config.assets, cache, std::move(opened), alerts);
  });
  // Not before their last events, which touch their series too.
  services_.event_writer.run_after_written([&metrics = services_.metrics, removed](std::uint64_t) {
    for (const std::string& name : removed) metrics.forget_asset(name);
  });
}

void StandaloneRuntime::visit(const std::function<void(const Assets&)>& read) {
  thread_.call([&] {
    Assets all;
    for (const auto& asset : pipeline_->assets()) all.push_back(asset.get());
    read(all);
  });
}

std::string StandaloneRuntime::act(Action action, const AssetOperation& operation) {
  auto saved = task_for([] {});
  std::string summary = thread_.call([&] {
    std::string done = pipeline_->act(action, operation);
    checkpoints_.save(pipeline_->asset_named(action.asset), true, std::move(saved.first));
    return done;
  });
  await_result(std::move(saved.second));
  return summary;
}

void StandaloneRuntime::record_action(const Action& action, const std::string& summary) {
  services_.event_writer.record_action(action, summary);
  services_.event_writer.await_written();
}

}  // namespace eigenwatch
