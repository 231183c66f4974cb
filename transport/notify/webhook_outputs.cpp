#include "transport/notify/webhook_outputs.h"

#include <map>
#include <set>

#include "core/text.h"
#include "io/clock.h"
#include "transport/notify/webhook_client.h"

namespace eigenwatch {
namespace {

class Webhook : public ReliableOutput {
 public:
  explicit Webhook(const WebhookSettings& settings) : name_(settings.name), client_(settings) {}

  // Validated values are not for a notification.
  bool publish(const std::string& /*topic*/, std::string_view /*payload*/) override { return true; }

  [[nodiscard]] std::size_t events_per_delivery() const override { return 1; }
  DeliveryResult deliver(std::span<const PublishedEvent> events, const std::stop_token& stop) override {
    return post(to_text(to_json(events.front())), stop);
  }

  [[nodiscard]] std::string address() const override { return name_; }

 protected:
  DeliveryResult post(const std::string& body, const std::stop_token& stop) {
    return client_.post(body, stop);
  }

 private:
  std::string name_;
  WebhookClient client_;
};

// Alertmanager knows an alert by its labels, and lets it lapse unless it is told again. So a changed
// diagnosis ends one alert there and starts another, and open alerts are repeated.
class Alertmanager : public Webhook {
 public:
  explicit Alertmanager(const WebhookSettings& settings) : Webhook(settings), hold_(settings.hold) {}

  [[nodiscard]] std::optional<Duration> repeat_interval() const override {
    return std::clamp<Duration>(hold_ / 2, std::chrono::milliseconds(200), std::chrono::seconds(30));
  }

  DeliveryResult deliver(std::span<const PublishedEvent> events, const std::stop_token& stop) override {
    const PublishedEvent& event = events.front();
    Json alerts = Json::array();
    if (event.change != Change::kCleared && !event.is_shelved) {
      fire(event, alerts);
    } else if (firing_.contains(event.id)) {
      resolve(event.id, alerts);
    } else if (!event.is_shelved) {
      // It was fired before a restart. Its clear has the labels of its last diagnosis.
      alerts.emplace_back(alert_of(event))["endsAt"] = format_time(wall_now());
    }
    return send(alerts, stop);
  }

  void repeat_open_alerts(std::span<const PublishedEvent> open_alerts, const std::stop_token& stop) override {
    Json alerts = Json::array();
    std::set<std::string> gone;
    for (const auto& [id, alert] : firing_) gone.insert(id);
    for (const PublishedEvent& event : open_alerts) {
      gone.erase(event.id);
      if (!event.is_shelved) {
        fire(event, alerts);
      } else if (firing_.contains(event.id)) {
        resolve(event.id, alerts);
      }
    }
    // These moved with their asset to another daemon, which now repeats them.
    for (const std::string& id : gone) firing_.erase(id);
    send(alerts, stop);
  }

 private:
  struct Firing {  // NOLINT(bugprone-exception-escape): an empty Json cannot throw
    Json alert;
    std::optional<Time> taken;  // by Alertmanager, for the first time
  };

  // With no times: an event's own may be long past, and an end that is given cannot be brought forward.
  static Json alert_of(const PublishedEvent& event) {
    Json annotations{{"summary", event.summary}, {"onset", format_time(event.onset)}};
    if (!event.suspects.empty()) annotations["sensor"] = event.suspects.front().sensor;
    return {{"labels",
             {{"alertname", "EigenwatchAlert"},
              {"asset", event.asset},
              {"alert_id", event.id},
              {"cause", name_of(event.cause)},
              {"severity", name_of(event.severity)}}},
            {"annotations", std::move(annotations)}};
  }

  void fire(const PublishedEvent& event, Json& alerts) {
    const Json alert = alert_of(event);
    const auto known = firing_.find(event.id);
    if (known != firing_.end() && known->second.alert["labels"] != alert["labels"]) resolve(event.id, alerts);
    alerts.push_back(firing_[event.id].alert = alert);
  }

  // One that ended at once would be over before Alertmanager had told anyone, as after every outage.
  void resolve(const std::string& id, Json& alerts) {
    const Firing ended = std::move(firing_.extract(id).mapped());
    const Time now = wall_now();
    alerts.emplace_back(ended.alert)
        .update({{"startsAt", format_time(ended.taken.value_or(now))},
                 {"endsAt", format_time(std::max(now, ended.taken.value_or(now) + hold_))}});
  }

  DeliveryResult send(const Json& alerts, const std::stop_token& stop) {
    const DeliveryResult receipt = alerts.empty() ? DeliveryResult::kTaken : post(to_text(alerts), stop);
    for (auto& [id, firing] : firing_) firing.taken = firing.taken.value_or(wall_now());
    return receipt;
  }

  Duration hold_;
  std::map<std::string, Firing> firing_;  // by id
};

}  // namespace

std::unique_ptr<ReliableOutput> open_webhook_output(const WebhookSettings& settings) {
  if (settings.is_alertmanager) return std::make_unique<Alertmanager>(settings);
  return std::make_unique<Webhook>(settings);
}

}  // namespace eigenwatch
