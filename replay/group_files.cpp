#include "replay/group_files.h"

#include <cmath>
#include <set>

#include "core/error.h"
#include "core/size_limits.h"
#include "core/text.h"
#include "io/settings/config_section.h"

namespace eigenwatch {
namespace {

constexpr std::size_t kLongestAssetName = 200;  // as it names a file too

ProposedAsset parse_group(ConfigSection& section, std::size_t number) {
  ProposedAsset asset{section.text("name").value_or(fmt::format("group-{}", number)),
                      section.texts("sensors")};
  section.number("closeness");
  section.finish();
  if (asset.name.empty() || asset.name.size() > kLongestAssetName ||
      asset.name.find('/') != std::string::npos || printable(asset.name) != asset.name)
    section.refuse("name", fmt::format("must be 1 to {} bytes of text with no /", kLongestAssetName));
  if (asset.sensors.size() < 2 || asset.sensors.size() > kMaxSensors)
    section.refuse("sensors", fmt::format("must list 2 to {} tags", kMaxSensors));
  std::set<std::string> seen;
  for (const std::string& sensor : asset.sensors) {
    if (!seen.insert(sensor).second) section.refuse("sensors", fmt::format("lists {} twice", sensor));
  }
  return asset;
}

// The router gives a tag that several assets share to none of them, unless they list it under "tags".
Json shared_tags(const ProposedAsset& asset, const StringMap<int>& uses) {
  Json tags;
  for (const std::string& sensor : asset.sensors) {
    if (uses.at(folded(sensor)) > 1) tags[sensor] = sensor;
  }
  return tags;
}

}  // namespace

Json to_json(const Proposal& proposal) {
  Json json{{"groups", Json::array()}, {"unrelated", Json::array()}, {"left_out", Json::array()}};
  for (const auto& [name, sensors, closeness] : proposal.assets) {
    json["groups"].push_back({{"name", name},
                              {"closeness", closeness ? Json(std::round(*closeness * 100) / 100) : Json()},
                              {"sensors", sensors}});
  }
  for (const auto& [sensor, why] : proposal.ungrouped) {
    if (why == UngroupedReason::kUnrelated) json["unrelated"].push_back(sensor);
    if (why != UngroupedReason::kUnrelated)
      json["left_out"].push_back({{"sensor", sensor}, {"why", name_of(why)}});
  }
  return json;
}

Proposal load_proposal(const Path& path) {
  Json json = parse_json(read_file(path), path.string());
  try {
    ConfigSection root(json, "");
    Proposal proposal;
    std::set<std::string> names;
    for (ConfigSection& section : root.sections("groups")) {
      const ProposedAsset& asset = proposal.assets.emplace_back(parse_group(section, names.size() + 1));
      if (!names.insert(asset.name).second) section.refuse("name", "is already the name of an earlier group");
    }
    if (names.empty()) root.refuse("groups", "must list at least one group");
    return proposal;
  } catch (const Error& error) {
    throw Error("{}: {}", path.string(), error.what());
  }
}

std::string config_for(const std::vector<ProposedAsset>& assets, const std::vector<std::string>& failures) {
  std::string text =
      R"(// Paths are relative to this file. The manual's docs/configuration.md lists every key.
{
  "state_dir": "state",

  // A message may contain the tags of any number of assets, and does not have to name an asset.
  "inputs":  [{"type": "zmq", "socket": "pull", "bind": "tcp://127.0.0.1:5560"}],
  "outputs": [{"type": "zmq", "socket": "pub",  "bind": "tcp://127.0.0.1:5561"}],
  "http": {"listen": "127.0.0.1:9560"},

  // You can rename or remove these assets. groups.json lists the tags of each.
  "assets": {)";
  StringMap<int> uses;
  for (const ProposedAsset& asset : assets) {
    for (const std::string& sensor : asset.sensors) ++uses[folded(sensor)];
  }
  for (std::size_t i = 0; i < assets.size(); ++i) {
    if (!failures[i].empty()) continue;
    const Json tags = shared_tags(assets[i], uses);
    text += fmt::format("\n    // {}\n    {}: {{\"model\": {}{}}},", printable(list_of(assets[i].sensors, 5)),
                        to_text(assets[i].name), to_text(model_file_of(assets[i])),
                        tags.is_null() ? "" : R"(, "tags": )" + to_text(tags));
  }
  text.pop_back();
  return text + "\n  }\n}\n";
}

}  // namespace eigenwatch
