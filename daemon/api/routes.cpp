#include "daemon/api/routes.h"

#include <charconv>

#include "daemon/api/actions.h"
#include "daemon/api/views.h"
#include "web/pages.h"

namespace eigenwatch {
namespace {

constexpr const char* kPlainText = "text/plain; charset=utf-8";
constexpr std::uint64_t kMostEventsAtOnce = 1000;
constexpr std::uint64_t kMostTrendsAtOnce = 60;

HttpResponse as_json(const Json& json) { return {to_text(json) + '\n'}; }

std::optional<std::string> text_in(const HttpRequest& request, const std::string& key) {
  return request.query.contains(key) ? std::optional(request.query[key].get<std::string>()) : std::nullopt;
}

std::string required_in(const HttpRequest& request, const std::string& key) {
  if (!request.query.contains(key)) throw Error("the query needs {}", key);
  return request.query[key];
}

std::uint64_t number_in(const HttpRequest& request, const std::string& key, std::uint64_t usual) {
  const std::string text = text_in(request, key).value_or(std::to_string(usual));
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || *end != '\0') throw Error("{} must be a whole number", key);
  return number;
}

HttpResponse get_ready(const ApiContext& api, const HttpRequest& /*request*/) {
  const std::string reason = readiness_problem(api);
  return {(reason.empty() ? "ready" : reason) + '\n', kPlainText, reason.empty() ? 200 : 503};
}

HttpResponse get_health(const ApiContext& api, const HttpRequest& /*request*/) {
  return as_json(health_view(api));
}

HttpResponse get_metrics(const ApiContext& api, const HttpRequest& /*request*/) {
  update_metrics(api);
  return {api.metrics.expose(), "text/plain; version=0.0.4; charset=utf-8"};
}

HttpResponse get_assets(const ApiContext& api, const HttpRequest& /*request*/) {
  return as_json(assets_view(api));
}

HttpResponse get_asset(const ApiContext& api, const HttpRequest& request) {
  const std::string span = text_in(request, "span").value_or("recent");
  if (span != "recent" && span != "long") throw Error("span must be recent or long");
  return as_json(
      asset_view(api, {required_in(request, "name"), span == "long", number_in(request, "first", 0),
                       std::min(number_in(request, "sensors", 12), kMostTrendsAtOnce)}));
}

HttpResponse get_models(const ApiContext& api, const HttpRequest& request) {
  return as_json(models_view(api, required_in(request, "asset")));
}

HttpResponse get_alerts(const ApiContext& api, const HttpRequest& request) {
  return as_json(alerts_view(api, text_in(request, "asset"), number_in(request, "cleared", 0)));
}

HttpResponse get_alert(const ApiContext& api, const HttpRequest& request) {
  Json alert_record = require_alert_record(api, required_in(request, "id"));
  alert_record["trend"] = api.storage_writer.alert_trends().get(alert_record["id"]);
  return as_json(alert_record);
}

HttpResponse get_events(const ApiContext& api, const HttpRequest& request) {
  const EventLog& event_log = api.event_writer.event_log();
  const std::uint64_t most =
      std::clamp<std::uint64_t>(number_in(request, "limit", kMostEventsAtOnce), 1, kMostEventsAtOnce);
  Json events = event_log.events_after(number_in(request, "after", 0), most);
  return as_json({{"events", std::move(events)}, {"last", event_log.sequence()}});
}

HttpResponse post_action(const ApiContext& api, const HttpRequest& request) {
  return as_json(
      {{"summary", perform(parse_action(parse_json(request.body, "the request"), wall_now()), api)}});
}

}  // namespace

std::vector<Route> api_routes(ApiContext api) {
  std::vector<Route> routes{{"/healthz", Access::kAnyone,
                             [](const HttpRequest&) {
                               return HttpResponse{"ok\n", kPlainText};
                             }},
                            {"/readyz", Access::kAnyone, std::bind_front(get_ready, api)},
                            {"/metrics", Access::kReader, std::bind_front(get_metrics, api)},
                            {"/api/health", Access::kReader, std::bind_front(get_health, api)},
                            {"/api/assets", Access::kReader, std::bind_front(get_assets, api)},
                            {"/api/asset", Access::kReader, std::bind_front(get_asset, api)},
                            {"/api/models", Access::kReader, std::bind_front(get_models, api)},
                            {"/api/alerts", Access::kReader, std::bind_front(get_alerts, api)},
                            {"/api/alert", Access::kReader, std::bind_front(get_alert, api)},
                            {"/api/events", Access::kReader, std::bind_front(get_events, api)},
                            {"/api/actions", Access::kOperator, std::bind_front(post_action, api)}};
  // The console's own files hold nothing of the plant.
  for (WebFile& file : console_files()) {
    routes.push_back(
        {file.path, Access::kAnyone,
         [answer = HttpResponse{std::move(file.content), file.type}](const HttpRequest&) { return answer; }});
  }
  return routes;
}

}  // namespace eigenwatch
