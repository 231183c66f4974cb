#pragma once

#include <string>

#include "transport/base/connection_parser.h"
#include "transport/base/settings.h"

namespace eigenwatch {

struct MqttSettings {
  std::string host = "127.0.0.1";
  int port = 1883;
  std::string client_id;
  Login login;

  [[nodiscard]] std::string address() const;
  bool operator==(const MqttSettings&) const = default;
};

InputSettings parse_mqtt_input(ConfigSection& section, ConnectionParser& parser);
OutputSettings parse_mqtt_output(ConfigSection& section, ConnectionParser& parser);

}  // namespace eigenwatch
