#pragma once

#include "daemon/asset/live_asset.h"

namespace eigenwatch {

// An operator's promote, rollback, retire or reload. It is on the disk before it takes effect, and it takes
// three steps so that loading and writing models does not hold up the scoring thread. Each step throws an
// Error that says why the change is refused.
class ModelChange {
 public:
  static bool handles(const Action& action) {
    return action.is_on_model() && action.type != ActionType::kRebaseline;
  }

  // On the scoring thread: checks the action, and copies what it needs of the asset.
  ModelChange(const LiveAsset& asset, Action action);

  // On any other thread: makes the change on that copy, and stores it.
  void prepare();

  // On the scoring thread again: puts it in service, and returns what was done.
  std::string apply(LiveAsset& asset);

 private:
  void reload();

  Action action_;
  AssetSettings settings_;
  ModelManager models_;
  Lineage lineage_before_;
  LoadedModel candidate_;
  bool is_needed_;  // even if the models stay the same
};

}  // namespace eigenwatch
