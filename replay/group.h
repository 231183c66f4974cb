#pragma once

#include <functional>

#include "core/group/grouping.h"
#include "replay/fit.h"

// From a whole plant's log to assets with models.
namespace eigenwatch {

struct ProposedAsset {
  std::string name;
  std::vector<std::string> sensors;
  std::optional<double> closeness;  // see Grouping
};

struct Proposal {
  std::vector<ProposedAsset> assets;
  std::vector<std::pair<std::string, UngroupedReason>> apart;
  std::vector<std::string> read_notes;  // of what was read
};

// Among the request's tags, in its times and with its sampling.
Proposal propose_assets(HistoryReader& history, const FitRequest& request, std::size_t most_tags,
                        const Progress& progress);

// Gives `take` each asset's model, on any thread. Returns for each why it has none, or nothing.
std::vector<std::string> fit_assets(HistoryReader& history, const FitRequest& common,
                                    const std::vector<ProposedAsset>& assets,
                                    const std::function<void(std::size_t asset, Model)>& take,
                                    const Progress& progress);

}  // namespace eigenwatch
