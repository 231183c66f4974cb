#pragma once

#include <string>

#include "transport/base/connection_parser.h"
#include "transport/base/settings.h"

namespace eigenwatch {

enum class MqttVersion { k311, k5 };

struct MqttSettings {
  std::string host = "127.0.0.1";
  int port = 1883;
  std::string client_id;
  Login login;
  std::optional<MqttVersion> version;  // by default 5, or 3.1.1 if the broker refuses that
  Path session_folder;                 // where an input notes its subscriptions; empty for nowhere

  [[nodiscard]] std::string address() const;
  bool operator==(const MqttSettings&) const = default;
};

InputSettings parse_mqtt_input(ConfigSection& section, ConnectionParser& parser);
OutputSettings parse_mqtt_output(ConfigSection& section, ConnectionParser& parser);

}  // namespace eigenwatch
