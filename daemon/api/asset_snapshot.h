#pragma once

#include "daemon/api/condition.h"
#include "daemon/asset/live_asset.h"

// Copies of what the API shows of an asset. They are taken on the scoring thread, and worked on away from it.
namespace eigenwatch {

struct AssetStatus {
  std::string name;
  Condition condition;  // without regard to its alerts
  Json fields;
};
AssetStatus status_of(const LiveAsset& asset);

struct AssetSnapshot {
  AssetStatus status;
  std::shared_ptr<const PreparedModel> model;  // null while there is none
  std::shared_ptr<const PreparedModel> candidate;
  std::vector<SensorState> sensors;
  SampleSeries series;
  std::size_t stride = 1;
};
AssetSnapshot snapshot_of(const LiveAsset& asset, bool is_overview);

}  // namespace eigenwatch
