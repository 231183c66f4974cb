#pragma once

#include <functional>
#include <map>

#include "daemon/pipeline/input_batch.h"
#include "daemon/pipeline/staleness_monitor.h"

namespace eigenwatch {

// An operator's action on one asset, which returns what was done or throws an Error that says why not.
using AssetOperation = std::function<std::string(LiveAsset&, Action&)>;

// The models of assets that have none in service, read from the disk ahead of a reload. By asset.
using OpenedModels = std::map<std::string, ModelManager>;

// The pipeline's second half: from batches of readings to audit records, for a standalone daemon's assets or
// for those of one feed of a cluster. Its owner brings the readings, and commits the records and checkpoints.
class AssetPipeline {
 public:
  struct AssetStart {
    AssetSettings settings;
    ModelManager models;
    std::optional<Checkpoint> checkpoint;
  };

  enum class InputState {
    kBacklog,
    kDrained,
    kUnreachable,  // gateways cannot send either, so no time counts as silence
  };

  // `inputs` are their addresses. Total silence is reported under the name `all_inputs`.
  AssetPipeline(AssetContext context, std::vector<AssetStart> assets, const AlertIndex& alerts,
                std::vector<std::string> inputs, const std::string& all_inputs);
  AssetPipeline(const AssetPipeline&) = delete;
  AssetPipeline& operator=(const AssetPipeline&) = delete;

  // Queues a batch, which must last until the next flush() has scored it.
  void add(const InputBatch& batch);
  void flush();

  // Does what is due as of `now`.
  void tick(SteadyTime now, InputState inputs);

  // Adds, changes and removes assets, and returns the names of those removed.
  std::vector<std::string> configure(const std::vector<AssetSettings>& assets, ModelCache& cache,
                                     OpenedModels opened, const AlertIndex& alerts);
  void set_inputs(std::vector<std::string> inputs);

  // Carries out the operation and records it. Throws an Error if there is no such asset, or it is refused.
  std::string act(Action& action, const AssetOperation& operation);

  [[nodiscard]] const LiveAssets& assets() const { return assets_; }
  [[nodiscard]] LiveAsset& asset_named(const std::string& name) const;

 private:
  void clear_orphaned_alerts();

  AssetContext context_;
  std::vector<std::string> inputs_;
  std::string all_inputs_;
  LiveAssets assets_;
  std::optional<StalenessMonitor> staleness_;
  std::vector<std::vector<std::pair<const InputBatch*, const Batch::Entry*>>> queued_;  // by asset
  std::vector<std::size_t> assets_with_queued_;
  std::vector<SteadyTime> batch_times_;
};

}  // namespace eigenwatch
