#pragma once

#include "daemon/asset/live_asset.h"

namespace eigenwatch {

// Throws an Error that says why, unless the asset is scoring with its model.
void require_watching(const LiveAsset& asset);

// Carries out an action that does not touch the disk: maintain, release, accept, a verdict of a new normal,
// or rebaseline. Returns what was done, as a sentence, or throws an Error that says why it cannot be.
std::string apply_action(LiveAsset& asset, Action& action);

}  // namespace eigenwatch
