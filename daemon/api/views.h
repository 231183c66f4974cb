#pragma once

#include "daemon/api/api_context.h"

// The API's answers about the daemon, its assets and their alerts. An unknown name is a NotFound.
namespace eigenwatch {

// Why the daemon is not ready. Empty if it is.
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

// The open alerts, the most pressing first, and then up to `cleared` of the last to clear.
Json alerts_view(const ApiContext& api, const std::optional<std::string>& asset, std::size_t cleared);

AlertRecord require_alert(const ApiContext& api, const std::string& id);
Json alert_view(const ApiContext& api, const std::string& id);

// In Prometheus's text format, with the series that are worked out only for a scrape brought up to date.
std::string metrics_view(const ApiContext& api);

}  // namespace eigenwatch
