#pragma once

#include <functional>

#include "daemon/asset/live_asset.h"

namespace eigenwatch {

// Takes a standalone daemon's checkpoints, one asset at a time. For the scoring thread.
class CheckpointScheduler {
 public:
  explicit CheckpointScheduler(const SharedServices& services) : services_(services) {}

  // Null if the asset has none, or it is damaged. Throws a NewerFormat.
  [[nodiscard]] std::optional<Checkpoint> load(const Path& state_dir, const std::string& asset) const;

  // Saves the next asset in turn that has changed and was last saved `interval` ago or more.
  void save_next(const LiveAssets& assets, Duration interval);

  // `then` is called, on another thread, once it is written or has failed to be.
  void save(LiveAsset& asset, bool durable, std::function<void()> then = {});

  // At the stop. An asset whose turn comes after `deadline` keeps its last checkpoint.
  void save_all(const LiveAssets& assets, SteadyTime deadline);

 private:
  const SharedServices& services_;
  std::size_t next_ = 0;
};

}  // namespace eigenwatch
