#include "daemon/api/views.h"

#include <numeric>

#include "core/text.h"
#include "core/version.h"
#include "daemon/api/asset_snapshot.h"
#include "daemon/api/server.h"
#include "daemon/base/signals.h"
#include "daemon/pipeline/scoring_thread.h"
#include "io/user_text.h"
#include "store/event_json.h"
#include "store/model_description.h"
#include "web/trend_json.h"

namespace eigenwatch {
namespace {

using AlertList = std::vector<const AlertRecord*>;

// Reads the alert index once the events so far have reached it.
template <typename Read>
auto with_alerts(const ApiContext& api, Read read) {
  api.event_writer.await_indexed();
  return api.event_writer.event_log().with_index(read);
}

Json alert_json(const AlertRecord& alert, Time now) {
  Json json = to_json(alert);
  json["condition"] = name_of(condition_of(alert, now));
  return json;
}

Json list_json(const AlertList& alerts, Time now) {
  Json::array_t list;
  for (const AlertRecord* alert : alerts) list.emplace_back(alert_json(*alert, now)).erase("story");
  return list;
}

void add_open(const AlertIndex::AssetAlerts& asset, AlertList& alerts) {
  for (const AlertIndex::OpenAlert& alert : asset.open_alerts) alerts.push_back(&alert.record);
}

void sort_by_urgency(AlertList& alerts, Time now) {
  std::ranges::stable_sort(alerts, std::greater(), [&](const AlertRecord* alert) {
    return std::pair(condition_of(*alert, now), alert->raised);
  });
}

Json status_json(AssetStatus status, const AlertIndex& index, Time now) {
  AlertList alerts;
  add_open(index.of(status.name), alerts);
  sort_by_urgency(alerts, now);
  const Condition condition = alerts.empty() ? status.condition : condition_of(*alerts.front(), now);
  status.fields["condition"] = name_of(condition);
  status.fields["urgency"] = urgency_of(condition);
  status.fields["alerts"] = list_json(alerts, now);
  return std::move(status.fields);
}

Json cluster_json(const ClusterStatus& cluster) {
  Json::object_t elsewhere;
  for (const auto& [asset, owner] : cluster.elsewhere)
    elsewhere.emplace_back(asset, owner ? Json(*owner) : Json());
  return {{"name", cluster.name},
          {"daemon", cluster.daemon},
          {"daemons", cluster.daemons},
          {"elsewhere", elsewhere}};
}

Json sensor_json(const SensorState& state, const Sensor& sensor) {
  Json json = to_json(state.now);
  json.erase("fault");
  json.erase("size");
  json.update({{"health", name_of(state.health)},
               {"evidence", std::round(state.evidence * 100.0) / 100},
               {"offset", rounded(state.offset, 3)},
               {"offset_uncertainty", rounded(state.offset_uncertainty, 2)},
               {"drift_per_day", rounded(state.drift_per_day, 2)},
               {"description", sensor.description},
               {"unit", sensor.unit}});
  return json;
}

AssetSnapshot require_snapshot(const ApiContext& api, const std::string& name, bool is_overview) {
  std::optional<AssetSnapshot> snapshot;
  api.runtime.visit([&](const Runtime::Assets& assets) {
    const auto found = std::ranges::find(assets, name, &LiveAsset::name);
    if (found != assets.end()) snapshot = snapshot_of(**found, is_overview);
  });
  if (!snapshot) throw NotFound("{}", api.runtime.explain_absence(name));
  return std::move(*snapshot);
}

void update_alert_metrics(const ApiContext& api) {
  Metrics::Values unanswered;
  Metrics::Values faults;
  api.event_writer.event_log().with_index([&](const AlertIndex& index) {
    for (const auto& [name, asset] : index.assets) {
      for (const auto& [record, resume] : asset.open_alerts) {
        const PublishedEvent& event = record.diagnosis;
        if (record.is_unanswered(api.clock.wall()))
          ++unanswered[{name, std::string(name_of(event.severity))}];
        if (!resume.alert || !resume.alert->alert.excludes()) continue;
        // Any further suspects are only sensors that the first cannot be told from.
        const std::size_t faulty = std::min(resume.alert->alert.sensors().size(), event.suspects.size());
        for (const Suspect& suspect : std::span(event.suspects).first(faulty))
          faults[{name, suspect.sensor, std::string(suspect.fault ? name_of(*suspect.fault) : "unknown")}] =
              1;
      }
    }
  });
  api.metrics.replace(GaugeId::kUnanswered, unanswered);
  api.metrics.replace(GaugeId::kSensorFault, faults);
}

}  // namespace

std::string readiness_problem(const ApiContext& api) {
  const EventLog& log = api.event_writer.event_log();
  if (is_stop_requested()) return "stopping";
  if (log.is_degraded()) return "the audit log cannot be written";
  if (log.write_duration() > kLongestHealthyWait) return "the disk is holding back the audit log";
  if (!api.state.is_saved()) return "api-token and endpoints.json are not written yet";
  return api.runtime.problem();
}

Json health_view(const ApiContext& api) {
  const std::string problem = readiness_problem(api);
  return {{"trouble", problem.empty() ? Json() : Json(problem)},
          {"version", kVersion},
          {"time", format_time(api.clock.wall())}};
}

Json assets_view(const ApiContext& api) {
  std::vector<AssetStatus> statuses;
  api.runtime.visit([&](const Runtime::Assets& assets) {
    for (const LiveAsset* asset : assets) statuses.push_back(status_of(*asset));
  });
  Json view = health_view(api);
  with_alerts(api, [&, now = api.clock.wall()](const AlertIndex& index) {
    std::set<std::string> names;
    Json::array_t assets;
    for (AssetStatus& status : statuses) {
      names.insert(status.name);
      assets.push_back(status_json(std::move(status), index, now));
    }
    AlertList of_inputs;
    for (const auto& [name, subject] : index.assets) {
      if (!names.contains(name)) add_open(subject, of_inputs);
    }
    view["assets"] = std::move(assets);
    view["input_alerts"] = list_json(of_inputs, now);
  });
  const std::optional<ClusterStatus> cluster = api.runtime.cluster_status();
  view["fleet"] = cluster ? cluster_json(*cluster) : Json();
  return view;
}

Json asset_view(const ApiContext& api, const AssetQuery& query) {
  AssetSnapshot asset = require_snapshot(api, query.name, query.is_overview);
  Json view = with_alerts(api, [&](const AlertIndex& index) {
    return status_json(std::move(asset.status), index, api.clock.wall());
  });
  view.update({{"sensors", Json::array()}, {"trend", nullptr}});
  if (!asset.model) return view;

  // Sensors that come and go near their limits must not shuffle the list.
  SensorSet order(asset.sensors.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) {
    return asset.sensors[i].health == Health::kNearLimit ? Health::kHealthy : asset.sensors[i].health;
  });
  for (const std::size_t i : order)
    view["sensors"].push_back(sensor_json(asset.sensors[i], asset.model->model->sensors[i]));
  order.erase(order.begin(),
              order.begin() + static_cast<std::ptrdiff_t>(std::min(query.first_sensor, order.size())));
  order.resize(std::min(order.size(), query.sensors));
  view["trend"] = trend_json(*asset.model, asset.series, order);
  view["stride"] = asset.stride;
  return view;
}

Json models_view(const ApiContext& api, const std::string& asset) {
  const AssetSnapshot snapshot = require_snapshot(api, asset, false);
  const bool has_model = snapshot.model && !snapshot.model->model->is_raw_checks_only();
  return {{"in_service", has_model ? model_summary(*snapshot.model) : Json()},
          {"candidate", snapshot.candidate ? model_summary(*snapshot.candidate) : Json()}};
}

Json alerts_view(const ApiContext& api, const std::optional<std::string>& asset, std::size_t cleared) {
  return with_alerts(api, [&, now = api.clock.wall()](const AlertIndex& index) {
    AlertList alerts;
    for (const auto& [name, subject] : index.assets) {
      if (name == asset.value_or(name)) add_open(subject, alerts);
    }
    sort_by_urgency(alerts, now);
    const std::size_t open = alerts.size();
    for (auto past = index.cleared.rbegin(); past != index.cleared.rend() && alerts.size() - open < cleared;
         ++past) {
      if (!asset || past->diagnosis.asset == *asset) alerts.push_back(&*past);
    }
    return Json{{"alerts", list_json(alerts, now)}};
  });
}

AlertRecord require_alert(const ApiContext& api, const std::string& id) {
  return with_alerts(api, [&](const AlertIndex& index) {
    const AlertRecord* alert = index.find(id);
    if (alert == nullptr)
      throw NotFound(
          "no alert {} is open or has cleared lately; `eigenwatch audit show --alert` finds older ones",
          excerpt(id));
    return *alert;
  });
}

Json alert_view(const ApiContext& api, const std::string& id) {
  Json view = alert_json(require_alert(api, id), api.clock.wall());
  view["trend"] = api.storage.alert_trends().get(id);
  return view;
}

std::string metrics_view(const ApiContext& api) {
  api.runtime.update_metrics();
  api.event_writer.update_metrics();
  api.storage.update_metrics();
  api.training.update_metrics();
  api.metrics(CounterId::kLogLinesDropped).Increment(static_cast<double>(take_dropped_line_count()));
  update_alert_metrics(api);
  return api.metrics.expose();
}

}  // namespace eigenwatch
