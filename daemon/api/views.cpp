#include "daemon/api/views.h"

#include <numeric>

#include "core/text.h"
#include "core/version.h"
#include "daemon/api/server.h"
#include "daemon/base/signals.h"
#include "io/user_text.h"
#include "store/alert_record.h"
#include "store/event_json.h"
#include "store/model_json.h"
#include "web/trend_json.h"

namespace eigenwatch {
namespace {

// Worst first. The first three are the severities of alerts that nobody has answered.
constexpr std::array<std::string_view, 10> kConditions{"critical", "warning", "advisory",    "acknowledged",
                                                       "shelved",  "waiting", "maintenance", "learning",
                                                       "stopped",  "normal"};

std::size_t rank_of(const Json& thing) {
  return std::ranges::find(kConditions, thing["condition"].get_ref<const std::string&>()) -
         kConditions.begin();
}

Json with_condition(Json alert_record, Time now) {
  alert_record["condition"] = wants_attention(alert_record, now)   ? alert_record["severity"]
                              : !alert_record["cleared"].is_null() ? Json("cleared")
                              : is_shelved(alert_record, now)      ? Json("shelved")
                                                                   : Json("acknowledged");
  return alert_record;
}

void add_standing(const AlertIndex::AssetAlerts& asset_alerts, Json::array_t& alerts) {
  for (const AlertIndex::OpenAlert& alert : asset_alerts.open_alerts)
    alerts.emplace_back(with_condition(alert.alert_record, wall_now())).erase("story");
}

void sort_by_urgency(Json::array_t& alerts) {
  std::ranges::stable_sort(alerts, [](const Json& one, const Json& other) {
    return rank_of(one) != rank_of(other) ? rank_of(one) < rank_of(other) : one["raised"] > other["raised"];
  });
}

void add_alerts(Json& status, const AlertIndex& alert_index) {
  Json::array_t alerts;
  add_standing(alert_index.asset_alerts(status["asset"]), alerts);
  sort_by_urgency(alerts);
  if (!alerts.empty()) status["condition"] = alerts.front()["condition"];
  status["urgency"] = kConditions.size() - 1 - rank_of(status);
  status["alerts"] = std::move(alerts);
}

AssetView view_of(const ApiContext& api, const std::string& name, bool is_overview) {
  std::optional<AssetView> view;
  api.runtime.visit([&](const Runtime::Assets& assets) {
    const auto found =
        std::ranges::find(assets, name, [](const auto& asset) { return asset->settings().name; });
    if (found != assets.end()) view = (*found)->view(is_overview);
  });
  if (!view) throw NotFound("{}", api.runtime.explain_absence(name));
  return std::move(*view);
}

}  // namespace

std::string readiness_problem(const ApiContext& api) {
  if (is_stop_requested()) return "stopping";
  if (api.event_writer.event_log().is_degraded()) return "the audit log cannot be written";
  if (api.event_writer.event_log().waited() > kLongestHealthyWait)
    return "the disk is holding back the audit log";
  return api.runtime.problem();
}

Json health_view(const ApiContext& api) {
  const std::string problem = readiness_problem(api);
  return {{"trouble", problem.empty() ? Json() : Json(problem)},
          {"version", kVersion},
          {"time", format_time(wall_now())}};
}

Json assets_view(const ApiContext& api) {
  Json::array_t all;
  api.runtime.visit([&](const Runtime::Assets& assets) {
    for (const LiveAsset* asset : assets) all.push_back(asset->status());
  });
  std::set<std::string> names;
  Json::array_t of_inputs;
  api.event_writer.settle();
  api.event_writer.event_log().with_index([&](const AlertIndex& alert_index) {
    for (Json& asset : all) {
      add_alerts(asset, alert_index);
      names.insert(asset["asset"]);
    }
    for (const auto& [name, asset_alerts] : alert_index.by_subject) {
      if (!names.contains(name)) add_standing(asset_alerts, of_inputs);
    }
  });
  Json report = health_view(api);
  report["assets"] = std::move(all);
  report["input_alerts"] = std::move(of_inputs);
  report["fleet"] = api.runtime.describe_cluster();
  return report;
}

Json asset_view(const ApiContext& api, const AssetQuery& query) {
  AssetView view = view_of(api, query.name, query.is_overview);
  Json report = std::move(view.status);
  api.event_writer.settle();
  api.event_writer.event_log().with_index(
      [&](const AlertIndex& alert_index) { add_alerts(report, alert_index); });
  report.update({{"sensors", Json::array()}, {"trend", nullptr}});
  if (!view.model) return report;

  // Sensors that come and go near their limits must not shuffle the list.
  SensorSet order(view.sensors.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) {
    return view.sensors[i].health == Health::kNearLimit ? Health::kHealthy : view.sensors[i].health;
  });
  for (const std::size_t i : order) {
    Json sensor = to_json(view.sensors[i].now);
    sensor.erase("fault");
    sensor.erase("size");
    sensor.update({{"health", name_of(view.sensors[i].health)},
                   {"evidence", std::round(view.sensors[i].evidence * 100.0) / 100},
                   {"offset", rounded(view.sensors[i].offset, 3)},
                   {"offset_uncertainty", rounded(view.sensors[i].offset_uncertainty, 2)},
                   {"drift_per_day", rounded(view.sensors[i].drift_per_day, 2)},
                   {"description", view.model->model->sensors[i].description},
                   {"unit", view.model->model->sensors[i].unit}});
    report["sensors"].push_back(std::move(sensor));
  }
  order.erase(order.begin(),
              order.begin() + static_cast<std::ptrdiff_t>(std::min(query.first_sensor, order.size())));
  order.resize(std::min(order.size(), query.sensors));
  report["trend"] = trend_json(*view.model, view.series, order);
  report["stride"] = view.stride;
  return report;
}

Json models_view(const ApiContext& api, const std::string& asset) {
  const AssetView view = view_of(api, asset, false);
  const bool has_model = view.model && !view.model->model->is_raw_checks_only();
  return {{"in_service", has_model ? model_summary(*view.model) : Json()},
          {"candidate", view.candidate ? model_summary(*view.candidate) : Json()}};
}

Json alerts_view(const ApiContext& api, const std::optional<std::string>& asset, std::size_t cleared) {
  Json::array_t alerts;
  api.event_writer.settle();
  api.event_writer.event_log().with_index([&](const AlertIndex& alert_index) {
    for (const auto& [name, asset_alerts] : alert_index.by_subject) {
      if (name == asset.value_or(name)) add_standing(asset_alerts, alerts);
    }
    sort_by_urgency(alerts);
    for (auto past = alert_index.cleared.rbegin(); past != alert_index.cleared.rend() && cleared > 0;
         ++past) {
      if (asset && (*past)["asset"] != *asset) continue;
      alerts.emplace_back(with_condition(*past, wall_now())).erase("story");
      --cleared;
    }
  });
  return {{"alerts", std::move(alerts)}};
}

Json require_alert_record(const ApiContext& api, const std::string& id) {
  api.event_writer.settle();
  return api.event_writer.event_log().with_index([&](const AlertIndex& alert_index) {
    const Json* alert_record = alert_index.alert_record(id);
    if (alert_record == nullptr)
      throw NotFound(
          "no alert {} stands or has cleared lately; `eigenwatch audit show --alert` finds older ones",
          excerpt(id));
    return with_condition(*alert_record, wall_now());
  });
}

void update_metrics(const ApiContext& api) {
  api.runtime.update_metrics();
  api.event_writer.update_metrics();
  api.storage_writer.update_metrics();
  api.metrics(CounterId::kLogLinesDropped).Increment(static_cast<double>(take_dropped_line_count()));
  Metrics::Values unanswered;
  Metrics::Values faults;
  api.event_writer.event_log().with_index([&](const AlertIndex& alert_index) {
    for (const auto& [name, asset_alerts] : alert_index.by_subject) {
      for (const auto& [alert_record, resume_state] : asset_alerts.open_alerts) {
        if (wants_attention(alert_record, wall_now())) ++unanswered[{name, alert_record["severity"]}];
        if (!resume_state.alert || !resume_state.alert->alert.excludes()) continue;
        // The suspects after those are only ones that the first cannot be told from.
        for (std::size_t i = 0;
             i < std::min(resume_state.alert->alert.sensors().size(), alert_record["suspects"].size()); ++i) {
          const Json& suspect = alert_record["suspects"][i];
          faults[{name, suspect["sensor"], suspect["fault"].is_string() ? suspect["fault"] : "unknown"}] = 1;
        }
      }
    }
  });
  api.metrics.replace(GaugeId::kUnanswered, unanswered);
  api.metrics.replace(GaugeId::kSensorFault, faults);
}

}  // namespace eigenwatch
