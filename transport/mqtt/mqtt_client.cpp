#include "transport/mqtt/mqtt_client.h"

#include <mqtt_protocol.h>

#include <system_error>

#include "core/error.h"
#include "io/log.h"

namespace eigenwatch {
namespace {

constexpr int kKeepAliveSeconds = 30;
constexpr std::uint32_t kSessionSeconds =
    30 * 86400;  // for which a broker keeps the session of an absent client

const char* text_or_null(const std::optional<Path>& path) { return path ? path->c_str() : nullptr; }

MqttClient& client_at(void* address) { return *static_cast<MqttClient*>(address); }

}  // namespace

MqttClient::MqttClient(MqttSettings settings, bool is_persistent)
    : settings_(std::move(settings)),
      name_(settings_.address()),
      is_persistent_(is_persistent),
      version_(settings_.version.value_or(MqttVersion::k5)) {
  static const int initialized = mosquitto_lib_init();
  require(initialized);
  client_.reset(mosquitto_new(is_persistent ? settings_.client_id.c_str() : nullptr, !is_persistent, this));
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
  mosquitto_connect_callback_set(get(),
                                 [](mosquitto*, void* self, int code) { client_at(self).on_connack(code); });
  mosquitto_message_callback_set(get(), [](mosquitto*, void* self, const mosquitto_message* message) {
    client_at(self).on_message(*message);
  });
  mosquitto_publish_v5_callback_set(get(),
                                    [](mosquitto*, void* self, int, int code, const mosquitto_property*) {
                                      client_at(self).on_published(code);
                                    });
  mosquitto_subscribe_callback_set(get(),
                                   [](mosquitto*, void* self, int request, int count, const int* codes) {
                                     if (count > 0) client_at(self).on_subscribed(request, *codes);
                                   });
  mosquitto_unsubscribe_callback_set(get(),
                                     [](mosquitto*, void* self, int) { client_at(self).on_unsubscribed(); });
}

void MqttClient::start() {
  thread_ = std::jthread([this](const std::stop_token& stop) { keep_connected(stop); });
}

void MqttClient::require(int status) const {
  if (status != MOSQ_ERR_SUCCESS) throw Error("{}: {}", name_, mosquitto_strerror(status));
}

void MqttClient::report_problem(const std::string& problem) {
  if (problem_log_.is_due(problem)) log_warning(fmt::format("{}: {} Trying again.", name_, problem));
}

void MqttClient::on_connack(int code) {
  connack_ = code;
  if (code != 0) return;
  has_connected_ = true;
  problem_log_.reset();
  log_info(fmt::format("Connected to {}{}.", name_, version_ == MqttVersion::k5 ? "" : " with MQTT 3.1.1"));
  on_connect();
}

int MqttClient::connect() {
  const bool is_5 = version_ == MqttVersion::k5;
  mosquitto_int_option(get(), MOSQ_OPT_PROTOCOL_VERSION, is_5 ? MQTT_PROTOCOL_V5 : MQTT_PROTOCOL_V311);
  mosquitto_property* properties = nullptr;
  if (is_5 && is_persistent_)
    mosquitto_property_add_int32(&properties, MQTT_PROP_SESSION_EXPIRY_INTERVAL, kSessionSeconds);
  const int status = mosquitto_connect_bind_v5(get(), settings_.host.c_str(), settings_.port,
                                               kKeepAliveSeconds, nullptr, properties);
  mosquitto_property_free_all(&properties);
  return status;
}

void MqttClient::keep_connected(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    connack_.reset();
    int status = connect();
    while (status == MOSQ_ERR_SUCCESS && !stop.stop_requested()) {
      status = mosquitto_loop(get(), 200, 1);
      if (connack_ == 0) on_turn();
    }
    if (status == MOSQ_ERR_SUCCESS) break;
    const int code = connack_.value_or(0);
    const std::string problem = is_mqtt_failure(code)      ? mosquitto_reason_string(code) + std::string(".")
                                : code != 0                ? mosquitto_connack_string(code)
                                : status == MOSQ_ERR_ERRNO ? std::generic_category().message(errno) + "."
                                                           : mosquitto_strerror(status);
    // Some brokers that lack a version close the connection without saying why.
    const bool is_version_refused =
        code == MQTT_RC_UNSUPPORTED_PROTOCOL_VERSION || code == CONNACK_REFUSED_PROTOCOL_VERSION ||
        (!connack_ && !has_connected_ && (status == MOSQ_ERR_CONN_LOST || status == MOSQ_ERR_PROTOCOL));
    const bool tries_older = is_version_refused && !settings_.version && version_ == MqttVersion::k5;
    if (is_version_refused && !settings_.version)
      version_ = tries_older ? MqttVersion::k311 : MqttVersion::k5;
    if (tries_older) continue;
    report_problem(problem);
    on_loss();
    for (int i = 0; i < 10 && !stop.stop_requested(); ++i)
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  mosquitto_disconnect(get());
  mosquitto_loop_write(get(), 1);
}

}  // namespace eigenwatch
