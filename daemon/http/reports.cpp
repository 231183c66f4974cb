#include "daemon/http/reports.h"

#include <numeric>

#include "core/text.h"
#include "core/version.h"
#include "daemon/http/server.h"
#include "daemon/signals.h"
#include "io/user_text.h"
#include "store/dossier.h"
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

Json with_condition(Json dossier, Time now) {
  dossier["condition"] = wants_attention(dossier, now)   ? dossier["severity"]
                         : !dossier["cleared"].is_null() ? Json("cleared")
                         : is_shelved(dossier, now)      ? Json("shelved")
                                                         : Json("acknowledged");
  return dossier;
}

void add_standing(const Ledger::Account& account, Json::array_t& alerts) {
  for (const Ledger::Standing& alert : account.standing)
    alerts.emplace_back(with_condition(alert.dossier, wall_now())).erase("story");
}

void sort_by_urgency(Json::array_t& alerts) {
  std::ranges::stable_sort(alerts, [](const Json& one, const Json& other) {
    return rank_of(one) != rank_of(other) ? rank_of(one) < rank_of(other) : one["raised"] > other["raised"];
  });
}

void add_alerts(Json& status, const Ledger& ledger) {
  Json::array_t alerts;
  add_standing(ledger.account(status["asset"]), alerts);
  sort_by_urgency(alerts);
  if (!alerts.empty()) status["condition"] = alerts.front()["condition"];
  status["urgency"] = kConditions.size() - 1 - rank_of(status);
  status["alerts"] = std::move(alerts);
}

AssetView view_of(const Stages& stages, const std::string& name, bool is_overview) {
  std::optional<AssetView> view;
  stages.watch.visit([&](const Watch::Assets& assets) {
    const auto found =
        std::ranges::find(assets, name, [](const auto& asset) { return asset->settings().name; });
    if (found != assets.end()) view = (*found)->view(is_overview);
  });
  if (!view) throw NotFound("{}", stages.watch.explain_absence(name));
  return std::move(*view);
}

}  // namespace

std::string unreadiness(const Stages& stages) {
  if (is_stop_requested()) return "stopping";
  if (stages.herald.chronicle().is_degraded()) return "the audit log cannot be written";
  if (stages.herald.chronicle().waited() > kLongestHealthyWait)
    return "the disk is holding back the audit log";
  return stages.watch.trouble();
}

Json report_health(const Stages& stages) {
  const std::string trouble = unreadiness(stages);
  return {{"trouble", trouble.empty() ? Json() : Json(trouble)},
          {"version", kVersion},
          {"time", format_time(wall_now())}};
}

Json report_assets(const Stages& stages) {
  Json::array_t all;
  stages.watch.visit([&](const Watch::Assets& assets) {
    for (const LiveAsset* asset : assets) all.push_back(asset->status());
  });
  std::set<std::string> names;
  Json::array_t of_inputs;
  stages.herald.settle();
  stages.herald.chronicle().consult([&](const Ledger& ledger) {
    for (Json& asset : all) {
      add_alerts(asset, ledger);
      names.insert(asset["asset"]);
    }
    for (const auto& [name, account] : ledger.accounts) {
      if (!names.contains(name)) add_standing(account, of_inputs);
    }
  });
  Json report = report_health(stages);
  report["assets"] = std::move(all);
  report["input_alerts"] = std::move(of_inputs);
  report["fleet"] = stages.watch.describe_fleet();
  return report;
}

Json report_asset(const Stages& stages, const AssetQuery& query) {
  AssetView view = view_of(stages, query.name, query.is_overview);
  Json report = std::move(view.status);
  stages.herald.settle();
  stages.herald.chronicle().consult([&](const Ledger& ledger) { add_alerts(report, ledger); });
  report.update({{"sensors", Json::array()}, {"trend", nullptr}});
  if (!view.model) return report;

  // Sensors that come and go near their limits must not shuffle the list.
  SensorSet order(view.sensors.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) {
    return view.sensors[i].health == Health::kStrained ? Health::kSound : view.sensors[i].health;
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
  report["trend"] = trend_json(*view.model, view.strip, order);
  report["stride"] = view.stride;
  return report;
}

Json report_models(const Stages& stages, const std::string& asset) {
  const AssetView view = view_of(stages, asset, false);
  const bool has_model = view.model && !view.model->model->is_bare();
  return {{"in_service", has_model ? model_portrait(*view.model) : Json()},
          {"candidate", view.candidate ? model_portrait(*view.candidate) : Json()}};
}

Json report_alerts(const Stages& stages, const std::optional<std::string>& asset, std::size_t cleared) {
  Json::array_t alerts;
  stages.herald.settle();
  stages.herald.chronicle().consult([&](const Ledger& ledger) {
    for (const auto& [name, account] : ledger.accounts) {
      if (name == asset.value_or(name)) add_standing(account, alerts);
    }
    sort_by_urgency(alerts);
    for (auto past = ledger.cleared.rbegin(); past != ledger.cleared.rend() && cleared > 0; ++past) {
      if (asset && (*past)["asset"] != *asset) continue;
      alerts.emplace_back(with_condition(*past, wall_now())).erase("story");
      --cleared;
    }
  });
  return {{"alerts", std::move(alerts)}};
}

Json require_dossier(const Stages& stages, const std::string& id) {
  stages.herald.settle();
  return stages.herald.chronicle().consult([&](const Ledger& ledger) {
    const Json* dossier = ledger.dossier(id);
    if (dossier == nullptr)
      throw NotFound(
          "no alert {} stands or has cleared lately; `eigenwatch audit show --alert` finds older ones",
          excerpt(id));
    return with_condition(*dossier, wall_now());
  });
}

void update_metrics(const Stages& stages) {
  stages.watch.update_metrics();
  stages.herald.update_metrics();
  stages.keeper.update_metrics();
  stages.metrics(Count::kJournalDropped).Increment(static_cast<double>(take_dropped_line_count()));
  Metrics::Values unanswered;
  Metrics::Values faults;
  stages.herald.chronicle().consult([&](const Ledger& ledger) {
    for (const auto& [name, account] : ledger.accounts) {
      for (const auto& [dossier, resumption] : account.standing) {
        if (wants_attention(dossier, wall_now())) ++unanswered[{name, dossier["severity"]}];
        if (!resumption.alert || !resumption.alert->alert.excludes()) continue;
        // The suspects after those are only ones that the first cannot be told from.
        for (std::size_t i = 0;
             i < std::min(resumption.alert->alert.sensors().size(), dossier["suspects"].size()); ++i) {
          const Json& suspect = dossier["suspects"][i];
          faults[{name, suspect["sensor"], suspect["fault"].is_string() ? suspect["fault"] : "unknown"}] = 1;
        }
      }
    }
  });
  stages.metrics.replace(Level::kUnanswered, unanswered);
  stages.metrics.replace(Level::kSensorFault, faults);
}

}  // namespace eigenwatch
