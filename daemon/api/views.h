#pragma once

#include "daemon/api/api_context.h"

// What the API tells of the daemon, its assets and their alerts. An unknown name is a NotFound.
namespace eigenwatch {

// Empty if it is ready.
std::string readiness_problem(const ApiContext& api);

Json health_view(const ApiContext& api);
Json assets_view(const ApiContext& api);

struct AssetQuery {
  std::string name;
  bool is_overview = false;  // of the longer past, and not the recent samples
  std::size_t first_sensor = 0;
  std::size_t sensors = 0;  // how many get their trends
};
Json asset_view(const ApiContext& api, const AssetQuery& query);

Json models_view(const ApiContext& api, const std::string& asset);

// OpenAlert ones first, the most pressing at the top, and then up to `cleared` of the last to clear.
Json alerts_view(const ApiContext& api, const std::optional<std::string>& asset, std::size_t cleared);

Json require_alert_record(const ApiContext& api, const std::string& id);

// Brings the metrics up to date that are only worked out for a scrape.
void update_metrics(const ApiContext& api);

}  // namespace eigenwatch
