#pragma once

#include <optional>
#include <string>

#include "transport/base/connection_parser.h"
#include "transport/base/settings.h"

namespace eigenwatch {

struct WebhookSettings {
  bool is_alertmanager = false;
  std::string origin;  // "https://host:port"
  std::string path;    // with any query
  std::string name;    // for messages and metrics, with nothing secret in it
  std::optional<std::string> token;
  std::optional<Path> ca_file;
  Duration hold = std::chrono::minutes(1);  // the least time that an alert fires in Alertmanager

  [[nodiscard]] std::string address() const { return name; }
  bool operator==(const WebhookSettings&) const = default;
};

OutputSettings parse_webhook_output(ConfigSection& section, ConnectionParser& parser);
OutputSettings parse_alertmanager_output(ConfigSection& section, ConnectionParser& parser);

}  // namespace eigenwatch
