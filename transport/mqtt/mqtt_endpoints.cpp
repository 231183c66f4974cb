#include "transport/mqtt/mqtt_endpoints.h"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <map>

#include "core/text.h"
#include "io/log.h"
#include "io/log_once.h"
#include "io/user_text.h"
#include "transport/base/queued_input.h"
#include "transport/mqtt/mqtt_client.h"
#include "transport/mqtt/mqtt_sessions.h"

namespace eigenwatch {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kMqttQueueBytes = 4 << 20;
constexpr std::size_t kMessageOverhead = 256;
constexpr auto kRetryAfterRefusal = 5s;

// The filter that a subscription's messages match: a shared one is written $share/GROUP/FILTER.
std::string filter_of(const std::string& subscription) {
  if (subscription.starts_with("$share/")) return subscription.substr(subscription.find('/', 7) + 1);
  return subscription.starts_with("$queue/") ? subscription.substr(7) : subscription;
}

class MqttInput : public QueuedInput {
 public:
  MqttInput(const MqttSettings& settings, std::vector<std::string> topics, bool persistent)
      : topics_(std::move(topics)), client_(settings, persistent) {
    std::ranges::transform(topics_, std::back_inserter(filters_), filter_of);
    if (persistent) removed_ = noted_topics(settings);
    std::erase_if(removed_, [&](const std::string& topic) { return std::ranges::count(topics_, topic) > 0; });
    if (persistent && removed_.empty()) note_topics(settings, topics_);
    client_.on_connect = [this] {
      for (const std::string& topic : removed_) mosquitto_unsubscribe(client_.get(), nullptr, topic.c_str());
      unanswered_removals_ = removed_.size();
      requests_.clear();
      for (const std::string& topic : topics_) subscribe(topic);
    };
    client_.on_unsubscribed = [this, settings] {
      if (--unanswered_removals_ > 0) return;
      removed_.clear();
      note_topics(settings, topics_);
    };
    client_.on_subscribed = [this](int request, int code) { take_answer(request, code); };
    client_.on_turn = [this] {
      if (refused_.empty() || !requests_.empty() || steady_now() < next_try_) return;
      for (const std::string& topic : refused_) subscribe(topic);
    };
    client_.on_message = [this](const mosquitto_message& message) {
      if (!is_wanted(message.topic)) return;
      arrive(message.topic,
             {static_cast<const char*>(message.payload), static_cast<std::size_t>(message.payloadlen)},
             message.retain);
    };
    client_.start();
  }
  MqttInput(const MqttInput&) = delete;
  MqttInput& operator=(const MqttInput&) = delete;
  ~MqttInput() override { stop_arrivals(); }

  [[nodiscard]] std::optional<std::string> refusal() const override {
    const std::scoped_lock lock(mutex_);
    return refusal_;
  }

  void send(const std::string& topic, std::string_view payload) override {
    mosquitto_publish(client_.get(), nullptr, topic.c_str(), static_cast<int>(payload.size()), payload.data(),
                      0, false);
  }

  void close() override { client_.request_stop(); }
  [[nodiscard]] std::string address() const override { return client_.name(); }

 private:
  // The session may still have messages, or even subscriptions, for topics that the config no longer lists.
  [[nodiscard]] bool is_wanted(const char* topic) const {
    return std::ranges::any_of(filters_, [&](const std::string& filter) {
      bool matches = false;
      mosquitto_topic_matches_sub(filter.c_str(), topic, &matches);
      return matches;
    });
  }

  void subscribe(const std::string& topic) {
    int request = 0;
    if (mosquitto_subscribe(client_.get(), &request, topic.c_str(), kAtLeastOnce) == MOSQ_ERR_SUCCESS)
      requests_[request] = topic;
  }

  void take_answer(int request, int code) {
    const auto answered = requests_.extract(request);
    if (!answered) return;
    std::erase(refused_, answered.mapped());
    if (is_mqtt_failure(code)) refused_.push_back(answered.mapped());
    if (!requests_.empty()) return;
    next_try_ = steady_now() + kRetryAfterRefusal;
    const std::string text =
        refused_.empty()
            ? ""
            : fmt::format("The broker refuses the subscription to {}. Check this client's permissions.",
                          list_of(refused_));
    const std::scoped_lock lock(mutex_);
    if (!text.empty() && refusal_ != text) log_error(client_.name() + ": " + text);
    refusal_ = text;
  }

  std::vector<std::string> topics_;
  std::vector<std::string> filters_;
  mutable std::mutex mutex_;
  std::optional<std::string> refusal_;

  // For the client's thread.
  std::vector<std::string> removed_;  // from the config, but not yet from the session
  std::size_t unanswered_removals_ = 0;
  std::map<int, std::string> requests_;  // the subscriptions that await an answer
  std::vector<std::string> refused_;
  SteadyTime next_try_;

  MqttClient client_;
};

class MqttOutput : public ReliableOutput {
 public:
  MqttOutput(const MqttSettings& settings, std::string prefix)
      : prefix_(std::move(prefix)), client_(settings, true) {
    client_.on_connect = [this] { set_connected(true); };
    client_.on_loss = [this] { set_connected(false); };
    client_.on_published = [this](int code) {
      const std::scoped_lock lock(mutex_);
      confirm_oldest(code);
    };
    client_.start();
  }
  MqttOutput(const MqttOutput&) = delete;
  MqttOutput& operator=(const MqttOutput&) = delete;
  ~MqttOutput() override {
    std::unique_lock lock(mutex_);
    progress_.wait_for(lock, 1s, [&] { return unconfirmed_.empty() || !connected_; });
  }

  bool publish(const std::string& topic, std::string_view payload) override {
    const std::scoped_lock lock(mutex_);
    if (unconfirmed_bytes_ >= kMqttQueueBytes) return false;
    submit(topic, payload);
    return true;
  }

  // The library sends again whatever a lost connection left unconfirmed, and brokers confirm in order.
  DeliveryResult deliver(std::span<const PublishedEvent> events, const std::stop_token& stop) override {
    std::unique_lock lock(mutex_);
    std::vector<const PublishedEvent*> undelivered;
    for (const PublishedEvent& event : events) undelivered.push_back(&event);
    for (;;) {
      first_event_ = confirmed_ + unconfirmed_.size();
      answers_.assign(undelivered.size(), 0);
      for (const PublishedEvent* event : undelivered) submit(event->topic(), to_text(to_json(*event)));
      if (!progress_.wait(lock, stop, [&] { return confirmed_ >= first_event_ + answers_.size(); }))
        return DeliveryResult::kStopped;
      keep_denied(undelivered);
      if (undelivered.empty()) return DeliveryResult::kTaken;
      progress_.wait_for(lock, stop, kRetryAfterRefusal, [] { return false; });
      if (stop.stop_requested()) return DeliveryResult::kStopped;
    }
  }
  [[nodiscard]] std::size_t events_per_delivery() const override { return 20; }

  [[nodiscard]] std::string address() const override { return client_.name(); }

 private:
  // An asset's name may contain characters that a topic may not.
  [[nodiscard]] std::string plain_topic(const std::string& topic) const {
    std::string plain = printable(prefix_ + topic);
    const bool valid =
        mosquitto_validate_utf8(plain.c_str(), static_cast<int>(plain.size())) == MOSQ_ERR_SUCCESS;
    std::ranges::replace_if(
        plain, [&](char c) { return c == '+' || c == '#' || (!valid && (c & 0x80) != 0); }, '_');
    return plain;
  }

  void submit(const std::string& topic, std::string_view payload) {
    unconfirmed_bytes_ += unconfirmed_.emplace_back(payload.size() + kMessageOverhead);
    waiting_.emplace_back(plain_topic(topic), payload);
    send_waiting();
  }

  // Only MQTT 5 tells a denied publication from an accepted one.
  void keep_denied(std::vector<const PublishedEvent*>& events) {
    std::vector<const PublishedEvent*> denied;
    for (std::size_t i = 0; i < events.size(); ++i) {
      if (!is_mqtt_failure(answers_[i])) continue;
      denied.push_back(events[i]);
      if (!denial_log_.is_due()) continue;
      log_error(fmt::format("{}: the broker denies publishing to {} ({}). The events wait in the audit log.",
                            client_.name(), plain_topic(events[i]->topic()),
                            mosquitto_reason_string(answers_[i])));
    }
    if (denied.empty() && denial_log_.reset())
      log_info(client_.name() + ": the broker accepts events again.");
    events = std::move(denied);
  }

  void confirm_oldest(int code) {
    if (unconfirmed_.empty()) return;
    if (confirmed_ >= first_event_ && confirmed_ - first_event_ < answers_.size())
      answers_[confirmed_ - first_event_] = code;
    unconfirmed_bytes_ -= unconfirmed_.front();
    unconfirmed_.pop_front();
    ++confirmed_;
    progress_.notify_all();
  }

  void set_connected(bool connected) {
    const std::scoped_lock lock(mutex_);
    connected_ = connected;
    send_waiting();
  }

  // What the library is given while it is still connecting, it sends twice.
  void send_waiting() {
    if (!connected_) return;
    for (const auto& [topic, payload] : std::exchange(waiting_, {})) {
      mosquitto_publish(client_.get(), nullptr, topic.c_str(), static_cast<int>(payload.size()),
                        payload.data(), kAtLeastOnce, false);
    }
  }

  std::string prefix_;
  std::mutex mutex_;
  std::condition_variable_any progress_;
  bool connected_ = false;
  std::vector<std::pair<std::string, std::string>> waiting_;
  std::deque<std::size_t> unconfirmed_;  // their sizes
  std::size_t unconfirmed_bytes_ = 0;
  std::uint64_t confirmed_ = 0;
  std::uint64_t first_event_ = 0;  // the number of the first message of the present delivery
  std::vector<int> answers_;       // the broker's, for that delivery
  LogOnce denial_log_;
  MqttClient client_;
};

}  // namespace

std::unique_ptr<Input> open_mqtt_input(const MqttSettings& settings, const std::vector<std::string>& topics,
                                       bool persistent) {
  return std::make_unique<MqttInput>(settings, topics, persistent);
}

std::unique_ptr<ReliableOutput> open_mqtt_output(const MqttSettings& settings,
                                                 const std::string& topic_prefix) {
  return std::make_unique<MqttOutput>(settings, topic_prefix);
}

}  // namespace eigenwatch
