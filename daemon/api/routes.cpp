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
  return {metrics_view(api), "text/plain; version=0.0.4; charset=utf-8"};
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
  return as_json(alert_view(api, required_in(request, "id")));
}

HttpResponse get_events(const ApiContext& api, const HttpRequest& request) {
  const EventLog& event_log = api.event_writer.event_log();
  const std::uint64_t most =
      std::clamp<std::uint64_t>(number_in(request, "limit", kMostEventsAtOnce), 1, kMostEventsAtOnce);
  Json events = Json::array();
  for (const PublishedEvent& event : event_log.events_after(number_in(request, "after", 0), most))
    events.push_back(to_json(event));
  return as_json({{"events", std::move(events)}, {"last", event_log.sequence()}});
}

HttpResponse post_action(const ApiContext& api, const HttpRequest& request) {
  std::string summary = perform(parse_action(parse_json(request.body, "the request"), api.clock.wall()), api);
  const bool is_durable = !api.event_writer.event_log().is_degraded();
  if (!is_durable)
    summary += " The audit log cannot be written, so this is lost if the daemon stops before it can.";
  return as_json({{"summary", summary}, {"durable", is_durable}});
}

}  // namespace

std::vector<Route> api_routes(const ApiContext& api) {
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
  // The console's own files contain no plant data.
  for (WebFile& file : console_files()) {
    routes.push_back(
        {file.path, Access::kAnyone,
         [answer = HttpResponse{std::move(file.content), file.type}](const HttpRequest&) { return answer; }});
  }
  return routes;
}

}  // namespace eigenwatch
