#include "daemon/pipeline/asset_pipeline.h"

namespace eigenwatch {

AssetPipeline::AssetPipeline(AssetContext context, std::vector<AssetStart> assets, const AlertIndex& alerts,
                             std::vector<std::string> inputs, const std::string& all_inputs)
    : context_(std::move(context)),
      inputs_(std::move(inputs)),
      all_inputs_(all_inputs),
      queued_(assets.size()) {
  for (AssetStart& asset : assets) {
    const AlertIndex::AssetAlerts& logged = alerts.of(asset.settings.name);
    assets_.push_back(std::make_unique<LiveAsset>(std::move(asset.settings), std::move(asset.models),
                                                  context_, std::move(asset.checkpoint), logged));
  }
  clear_orphaned_alerts();
  staleness_.emplace(assets_, inputs_, context_, alerts, all_inputs);
}

void AssetPipeline::clear_orphaned_alerts() {
  std::vector<std::string> assets;
  for (const auto& asset : assets_) assets.push_back(asset->name());
  std::vector<std::string> inputs = inputs_;
  inputs.push_back(all_inputs_);
  context_.recorder.clear_all_except(assets, std::move(inputs));
}

void AssetPipeline::add(const InputBatch& batch) {
  if (!batch.routed.new_slots.empty()) flush();  // earlier readings go by the earlier slots
  for (const auto& [asset, name] : batch.routed.new_slots) assets_[asset]->add_slot(name);
  for (const Batch::Entry& entry : batch.routed.batch.entries) {
    if (queued_[entry.source].empty()) assets_with_queued_.push_back(entry.source);
    queued_[entry.source].emplace_back(&batch, &entry);
  }
  if (!batch.routed.batch.entries.empty()) batch_times_.push_back(batch.time);
}

// Each asset takes all of its readings in a backlog at once, while its state is in the processor's cache.
void AssetPipeline::flush() {
  for (const std::size_t asset : assets_with_queued_) {
    for (const auto& [batch, entry] : queued_[asset]) {
      staleness_->note_data(asset, batch->input, batch->time);
      assets_[asset]->take(batch->routed.batch.readings(*entry), batch->time);
    }
    queued_[asset].clear();
  }
  assets_with_queued_.clear();
  for (const SteadyTime received : batch_times_)
    context_.metrics.latency().Observe(to_seconds(context_.clock.steady() - received));
  batch_times_.clear();
}

void AssetPipeline::tick(SteadyTime now, InputState inputs) {
  for (const auto& asset : assets_) asset->tick(now, inputs == InputState::kDrained);
  if (inputs == InputState::kDrained) staleness_->check(now);
  if (inputs == InputState::kUnreachable) staleness_->restart_timers(now);
}

std::vector<std::string> AssetPipeline::configure(const std::vector<AssetSettings>& assets, ModelCache& cache,
                                                  OpenedModels opened, const AlertIndex& alerts) {
  std::map<std::string, std::unique_ptr<LiveAsset>> before;
  for (auto& asset : std::exchange(assets_, {})) before[asset->name()].swap(asset);
  for (const AssetSettings& asset : assets) {
    if (auto known = before.extract(asset.name)) {
      auto models = opened.extract(asset.name);
      assets_.emplace_back(std::move(known.mapped()))
          ->reconfigure(asset, cache, models ? std::optional(std::move(models.mapped())) : std::nullopt);
    } else {
      assets_.push_back(std::make_unique<LiveAsset>(asset, std::move(opened.at(asset.name)), context_,
                                                    std::nullopt, alerts.of(asset.name)));
    }
  }
  std::vector<std::string> removed;
  for (const auto& [name, asset] : before) {
    asset->finish({});
    removed.push_back(name);
  }
  queued_.resize(assets_.size());
  set_inputs(inputs_);
  return removed;
}

void AssetPipeline::set_inputs(std::vector<std::string> inputs) {
  inputs_ = std::move(inputs);
  clear_orphaned_alerts();
  staleness_->configure(inputs_);
}

LiveAsset& AssetPipeline::asset_named(const std::string& name) const {
  const auto found = std::ranges::find(assets_, name, [](const auto& asset) { return asset->name(); });
  if (found == assets_.end()) throw Error("there is no asset {}", name);
  return **found;
}

std::string AssetPipeline::act(Action& action, const AssetOperation& operation) {
  std::string summary = operation(asset_named(action.asset), action);
  context_.recorder.record_action(action, summary);
  return summary;
}

}  // namespace eigenwatch
