#pragma once

#include <optional>
#include <string>
#include <vector>

#include "transport/base/connection_parser.h"
#include "transport/base/settings.h"

namespace eigenwatch {

struct NatsSettings {
  std::vector<std::string> servers;  // "nats://host:port"
  std::string name = "eigenwatch";   // with which its subjects, streams and buckets begin
  std::optional<int> replicas;
  Duration keep = std::chrono::days(1);  // how long the stream keeps readings
  Login login;
  std::optional<std::string> token;
  std::optional<Path> credentials_file;

  [[nodiscard]] std::string address() const { return servers.front() + '/' + name; }
  bool operator==(const NatsSettings&) const = default;
};

// "nats://host:port" from that, "host:port" or "host". Null for anything else.
std::optional<std::string> nats_server_in(std::string_view text);

// A daemon with this input joins a cluster. Opening it only listens in, for a dry run.
InputSettings parse_nats_input(ConfigSection& section, ConnectionParser& parser);

OutputSettings parse_nats_output(ConfigSection& section, ConnectionParser& parser);

}  // namespace eigenwatch
