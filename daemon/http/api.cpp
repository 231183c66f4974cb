#include "daemon/http/api.h"

#include <charconv>

#include "daemon/http/desk.h"
#include "daemon/http/reports.h"
#include "web/pages.h"

namespace eigenwatch {
namespace {

constexpr const char* kPlainText = "text/plain; charset=utf-8";
constexpr std::uint64_t kMostEventsAtOnce = 1000;
constexpr std::uint64_t kMostTrendsAtOnce = 60;

HttpAnswer as_json(const Json& json) { return {to_text(json) + '\n'}; }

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

HttpAnswer get_ready(const Stages& stages, const HttpRequest& /*request*/) {
  const std::string reason = unreadiness(stages);
  return {(reason.empty() ? "ready" : reason) + '\n', kPlainText, reason.empty() ? 200 : 503};
}

HttpAnswer get_health(const Stages& stages, const HttpRequest& /*request*/) {
  return as_json(report_health(stages));
}

HttpAnswer get_metrics(const Stages& stages, const HttpRequest& /*request*/) {
  update_metrics(stages);
  return {stages.metrics.expose(), "text/plain; version=0.0.4; charset=utf-8"};
}

HttpAnswer get_assets(const Stages& stages, const HttpRequest& /*request*/) {
  return as_json(report_assets(stages));
}

HttpAnswer get_asset(const Stages& stages, const HttpRequest& request) {
  const std::string span = text_in(request, "span").value_or("recent");
  if (span != "recent" && span != "long") throw Error("span must be recent or long");
  return as_json(
      report_asset(stages, {required_in(request, "name"), span == "long", number_in(request, "first", 0),
                            std::min(number_in(request, "sensors", 12), kMostTrendsAtOnce)}));
}

HttpAnswer get_models(const Stages& stages, const HttpRequest& request) {
  return as_json(report_models(stages, required_in(request, "asset")));
}

HttpAnswer get_alerts(const Stages& stages, const HttpRequest& request) {
  return as_json(report_alerts(stages, text_in(request, "asset"), number_in(request, "cleared", 0)));
}

HttpAnswer get_alert(const Stages& stages, const HttpRequest& request) {
  Json dossier = require_dossier(stages, required_in(request, "id"));
  dossier["trend"] = stages.keeper.onsets().get(dossier["id"]);
  return as_json(dossier);
}

HttpAnswer get_events(const Stages& stages, const HttpRequest& request) {
  const Chronicle& chronicle = stages.herald.chronicle();
  const std::uint64_t most =
      std::clamp<std::uint64_t>(number_in(request, "limit", kMostEventsAtOnce), 1, kMostEventsAtOnce);
  Json events = chronicle.events_after(number_in(request, "after", 0), most);
  return as_json({{"events", std::move(events)}, {"last", chronicle.sequence()}});
}

HttpAnswer post_action(const Stages& stages, const HttpRequest& request) {
  return as_json(
      {{"summary", perform(parse_action(parse_json(request.body, "the request"), wall_now()), stages)}});
}

}  // namespace

std::vector<Route> routes_to(Stages stages) {
  std::vector<Route> routes{{"/healthz", Access::kAnyone,
                             [](const HttpRequest&) {
                               return HttpAnswer{"ok\n", kPlainText};
                             }},
                            {"/readyz", Access::kAnyone, std::bind_front(get_ready, stages)},
                            {"/metrics", Access::kReader, std::bind_front(get_metrics, stages)},
                            {"/api/health", Access::kReader, std::bind_front(get_health, stages)},
                            {"/api/assets", Access::kReader, std::bind_front(get_assets, stages)},
                            {"/api/asset", Access::kReader, std::bind_front(get_asset, stages)},
                            {"/api/models", Access::kReader, std::bind_front(get_models, stages)},
                            {"/api/alerts", Access::kReader, std::bind_front(get_alerts, stages)},
                            {"/api/alert", Access::kReader, std::bind_front(get_alert, stages)},
                            {"/api/events", Access::kReader, std::bind_front(get_events, stages)},
                            {"/api/actions", Access::kOperator, std::bind_front(post_action, stages)}};
  // The console's own files hold nothing of the plant.
  for (WebFile& file : console_files()) {
    routes.push_back(
        {file.path, Access::kAnyone,
         [answer = HttpAnswer{std::move(file.content), file.type}](const HttpRequest&) { return answer; }});
  }
  return routes;
}

}  // namespace eigenwatch
