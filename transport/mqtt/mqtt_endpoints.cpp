#include "transport/mqtt/mqtt_endpoints.h"

#include <mosquitto.h>

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <system_error>
#include <thread>

#include "core/error.h"
#include "io/log.h"
#include "io/log_once.h"
#include "io/user_text.h"
#include "transport/base/queued_input.h"

namespace eigenwatch {
namespace {

using namespace std::chrono_literals;

constexpr int kAtLeastOnce = 1;
constexpr int kKeepAliveSeconds = 30;
constexpr std::size_t kMqttQueueBytes = 4 << 20;
constexpr std::size_t kMessageOverhead = 256;

const char* text_or_null(const std::optional<Path>& path) { return path ? path->c_str() : nullptr; }

// A connection that reconnects by itself, on a thread of its own. The callbacks run on that thread.
class Client {
 public:
  std::function<void()> on_connect;
  std::function<void()> on_loss = [] {};
  std::function<void(const mosquitto_message&)> on_message;
  std::function<void()> on_confirmation;

  Client(MqttSettings settings, bool persistent)
      : settings_(std::move(settings)), name_(settings_.address()) {
    static const int initialized = mosquitto_lib_init();
    require(initialized);
    client_.reset(mosquitto_new(persistent ? settings_.client_id.c_str() : nullptr, !persistent, this));
    if (!client_) throw Error("{}: the client_id is not valid", name_);
    mosquitto_threaded_set(get(), true);
    mosquitto_int_option(get(), MOSQ_OPT_TCP_NODELAY, 1);
    if (settings_.login.username) {
      require(
          mosquitto_username_pw_set(get(), settings_.login.username->c_str(),
                                    settings_.login.password ? settings_.login.password->c_str() : nullptr));
    }
    if (settings_.login.tls) {
      require(mosquitto_tls_set(
          get(), text_or_null(settings_.login.ca_file), settings_.login.ca_file ? nullptr : "/etc/ssl/certs",
          text_or_null(settings_.login.cert_file), text_or_null(settings_.login.key_file), nullptr));
    }
    mosquitto_connect_callback_set(
        get(), [](mosquitto*, void* self, int code) { static_cast<Client*>(self)->on_connack(code); });
    mosquitto_message_callback_set(get(), [](mosquitto*, void* self, const mosquitto_message* message) {
      static_cast<Client*>(self)->on_message(*message);
    });
    mosquitto_publish_callback_set(
        get(), [](mosquitto*, void* self, int) { static_cast<Client*>(self)->on_confirmation(); });
  }

  void start() {
    thread_ = std::jthread([this](const std::stop_token& stop) { keep_connected(stop); });
  }
  void request_stop() { thread_.request_stop(); }

  [[nodiscard]] mosquitto* get() const { return client_.get(); }
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  void require(int status) const {
    if (status != MOSQ_ERR_SUCCESS) throw Error("{}: {}", name_, mosquitto_strerror(status));
  }

  void report_problem(const std::string& problem) {
    if (problem_log_.is_due(problem)) log_warning(fmt::format("{}: {} Trying again.", name_, problem));
  }

  void on_connack(int code) {
    refused_ = code != 0;
    if (refused_) return report_problem(mosquitto_connack_string(code));
    problem_log_.reset();
    log_info(fmt::format("Connected to {}.", name_));
    on_connect();
  }

  void keep_connected(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      int status = mosquitto_connect(get(), settings_.host.c_str(), settings_.port, kKeepAliveSeconds);
      while (status == MOSQ_ERR_SUCCESS && !stop.stop_requested()) status = mosquitto_loop(get(), 200, 1);
      if (status == MOSQ_ERR_SUCCESS) break;
      if (!refused_)
        report_problem(status == MOSQ_ERR_ERRNO ? std::generic_category().message(errno) + "."
                                                : mosquitto_strerror(status));
      on_loss();
      for (int i = 0; i < 10 && !stop.stop_requested(); ++i) std::this_thread::sleep_for(50ms);
    }
    mosquitto_disconnect(get());
    mosquitto_loop_write(get(), 1);
  }

  MqttSettings settings_;
  std::string name_;
  std::unique_ptr<mosquitto, decltype(&mosquitto_destroy)> client_{nullptr, mosquitto_destroy};
  LogOnce problem_log_;
  bool refused_ = false;
  std::jthread thread_;
};

class MqttInput : public QueuedInput {
 public:
  MqttInput(const MqttSettings& settings, const std::vector<std::string>& topics, bool persistent)
      : client_(settings, persistent) {
    client_.on_connect = [this, topics] {
      for (const std::string& topic : topics)
        mosquitto_subscribe(client_.get(), nullptr, topic.c_str(), kAtLeastOnce);
    };
    client_.on_message = [this](const mosquitto_message& message) {
      arrive(message.topic,
             {static_cast<const char*>(message.payload), static_cast<std::size_t>(message.payloadlen)},
             message.retain);
    };
    client_.start();
  }
  MqttInput(const MqttInput&) = delete;
  MqttInput& operator=(const MqttInput&) = delete;
  ~MqttInput() override { stop_arrivals(); }

  void close() override { client_.request_stop(); }
  [[nodiscard]] std::string address() const override { return client_.name(); }

 private:
  Client client_;
};

class MqttOutput : public ReliableOutput {
 public:
  MqttOutput(const MqttSettings& settings, std::string prefix)
      : prefix_(std::move(prefix)), client_(settings, true) {
    client_.on_connect = [this] { set_connected(true); };
    client_.on_loss = [this] { set_connected(false); };
    client_.on_message = [](const mosquitto_message&) {};
    client_.on_confirmation = [this] {
      const std::scoped_lock lock(mutex_);
      confirm_oldest();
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
    for (const PublishedEvent& event : events) submit(event.topic(), to_text(to_json(event)));
    const std::uint64_t last = confirmed_ + unconfirmed_.size();
    return progress_.wait(lock, stop, [&] { return confirmed_ >= last; }) ? DeliveryResult::kTaken
                                                                          : DeliveryResult::kStopped;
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

  void confirm_oldest() {
    if (unconfirmed_.empty()) return;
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
  Client client_;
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
