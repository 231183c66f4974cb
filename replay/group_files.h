#pragma once

#include "io/json.h"
#include "replay/group.h"

// What `group` writes, and reads back once a person has edited it.
namespace eigenwatch {

Json to_json(const Proposal& proposal);

// Throws an Error that names the key and the rule.
Proposal load_proposal(const Path& path);

inline std::string model_file_of(const ProposedAsset& asset) {
  return "models/" + asset.name + ".model.json";
}

// A config for the assets that have no `failure`.
std::string config_for(const std::vector<ProposedAsset>& assets, const std::vector<std::string>& failures);

}  // namespace eigenwatch
