#include "transport/mqtt/mqtt_settings.h"

#include <fmt/core.h>
#include <mosquitto.h>

#include "io/user_text.h"
#include "transport/mqtt/mqtt_endpoints.h"
#include "transport/mqtt/mqtt_sessions.h"

namespace eigenwatch {
namespace {

MqttSettings parse_mqtt(ConfigSection& section, ConnectionParser& parser, std::string_view role) {
  MqttSettings settings{.host = section.required_text("host"), .login = parser.login(section)};
  settings.port =
      static_cast<int>(section.count("port", 1, 65535).value_or(settings.login.tls ? 8883 : 1883));
  settings.client_id = section.text("client_id").value_or(parser.next_client_id(role));
  if (section.text("version"))
    settings.version = section.choice("version", {"5", "3.1.1"}) == "5" ? MqttVersion::k5 : MqttVersion::k311;
  section.finish();
  return settings;
}

}  // namespace

std::string MqttSettings::address() const {
  return fmt::format("mqtt{}://{}:{}", login.tls ? "s" : "", host, port);
}

InputSettings parse_mqtt_input(ConfigSection& section, ConnectionParser& parser) {
  const std::vector<std::string> topics = section.texts("topics");
  const std::optional<std::string> asset = section.text("asset");
  MqttSettings settings = parse_mqtt(section, parser, "in");
  settings.session_folder = parser.state_dir() / "mqtt";
  if (!section.has("client_id"))
    settings.client_id = choose_session(settings, topics, parser.taken_client_ids);
  parser.taken_client_ids.insert(settings.client_id);
  if (topics.empty()) section.refuse("topics", R"(must list what to subscribe to, like ["plant/#"])");
  for (const std::string& topic : topics) {
    if (mosquitto_sub_topic_check(topic.c_str()) != MOSQ_ERR_SUCCESS)
      section.refuse("topics", fmt::format("has {}, which is no valid MQTT topic filter", excerpt(topic)));
  }
  return {TransportSettings::of(settings), topics, asset, [=](const OpenOptions& options) {
            return open_mqtt_input(settings, topics, options.is_persistent);
          }};
}

OutputSettings parse_mqtt_output(ConfigSection& section, ConnectionParser& parser) {
  const std::string prefix = section.text("topic").value_or("eigenwatch") + "/";
  if (prefix.find_first_of("+#") != std::string::npos) section.refuse("topic", "must have no wildcard");
  const MqttSettings settings = parse_mqtt(section, parser, "out");
  return {TransportSettings::of(settings), prefix,
          [=](const OpenOptions&) { return open_mqtt_output(settings, prefix); }};
}

}  // namespace eigenwatch
