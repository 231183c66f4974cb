#pragma once

#include <functional>

#include "core/group/grouping.h"
#include "replay/fit.h"

// Groups a whole plant's tags into assets, and fits a model for each.
namespace eigenwatch {

struct ProposedAsset {
  std::string name;
  std::vector<std::string> sensors;
  std::optional<double> closeness;  // see Grouping
};

struct Proposal {
  std::vector<ProposedAsset> assets;
  std::vector<std::pair<std::string, UngroupedReason>> ungrouped;
  std::vector<std::string> read_notes;
};

// Groups the request's tags, using its time range and sampling.
Proposal propose_assets(HistoryReader& history, const FitRequest& request, std::size_t most_tags,
                        const Progress& progress);

// Passes each asset's model to `take`, on any thread. Returns each asset's error message, empty on success.
std::vector<std::string> fit_assets(HistoryReader& history, const FitRequest& common,
                                    const std::vector<ProposedAsset>& assets,
                                    const std::function<void(std::size_t asset, Model)>& take,
                                    const Progress& progress);

}  // namespace eigenwatch
