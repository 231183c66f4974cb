#pragma once

#include <mosquitto.h>

#include <functional>
#include <memory>
#include <thread>

#include "io/log_once.h"
#include "transport/mqtt/mqtt_settings.h"

namespace eigenwatch {

constexpr int kAtLeastOnce = 1;

// A reason code of MQTT 5, or the answer to a subscription in either version.
constexpr bool is_mqtt_failure(int code) { return code >= 0x80; }

// A connection that reconnects by itself, on a thread of its own. The callbacks run on that thread.
class MqttClient {
 public:
  std::function<void()> on_connect;
  std::function<void()> on_loss = [] {};
  std::function<void()> on_turn = [] {};  // several times a second, while connected
  std::function<void(const mosquitto_message&)> on_message = [](const mosquitto_message&) {};
  std::function<void(int code)> on_published = [](int) {};
  std::function<void(int request, int code)> on_subscribed = [](int, int) {};
  std::function<void()> on_unsubscribed = [] {};

  // Throws an Error only for settings that can never work.
  MqttClient(MqttSettings settings, bool is_persistent);

  void start();
  void request_stop() { thread_.request_stop(); }

  [[nodiscard]] mosquitto* get() const { return client_.get(); }
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  void require(int status) const;
  void report_problem(const std::string& problem);
  void on_connack(int code);
  int connect();
  void keep_connected(const std::stop_token& stop);

  MqttSettings settings_;
  std::string name_;
  bool is_persistent_;
  MqttVersion version_;
  std::unique_ptr<mosquitto, decltype(&mosquitto_destroy)> client_{nullptr, mosquitto_destroy};
  LogOnce problem_log_;
  std::optional<int> connack_;  // of the present attempt
  bool has_connected_ = false;
  std::jthread thread_;
};

}  // namespace eigenwatch
