#pragma once

#include "daemon/http/stages.h"

// What the API tells of the daemon, its assets and their alerts. An unknown name is a NotFound.
namespace eigenwatch {

// Empty if it is ready.
std::string unreadiness(const Stages& stages);

Json report_health(const Stages& stages);
Json report_assets(const Stages& stages);

struct AssetQuery {
  std::string name;
  bool is_overview = false;  // of the longer past, and not the recent samples
  std::size_t first_sensor = 0;
  std::size_t sensors = 0;  // how many get their trends
};
Json report_asset(const Stages& stages, const AssetQuery& query);

Json report_models(const Stages& stages, const std::string& asset);

// Standing ones first, the most pressing at the top, and then up to `cleared` of the last to clear.
Json report_alerts(const Stages& stages, const std::optional<std::string>& asset, std::size_t cleared);

Json require_dossier(const Stages& stages, const std::string& id);

// Brings the metrics up to date that are only worked out for a scrape.
void update_metrics(const Stages& stages);

}  // namespace eigenwatch
