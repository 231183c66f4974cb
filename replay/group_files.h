#pragma once

#include "io/json.h"
#include "replay/group.h"

// The files that `group` writes, and reads back once the user has edited them.
namespace eigenwatch {

Json to_json(const Proposal& proposal);

// Throws an Error that names the key and the rule.
Proposal load_proposal(const Path& path);

inline std::string model_file_of(const ProposedAsset& asset) {
  return "models/" + asset.name + ".model.json";
}

// The text of a config file for the assets whose entry in `failures` is empty.
std::string config_for(const std::vector<ProposedAsset>& assets, const std::vector<std::string>& failures);

}  // namespace eigenwatch
