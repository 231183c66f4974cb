#pragma once

#include "io/settings/path_resolver.h"

namespace eigenwatch {

// Reads the config's inputs, outputs and HTTP server. Nothing may listen beyond this machine without
// authentication, unless the network is `trusted`.
class ConnectionParser {
 public:
  ConnectionParser(const PathResolver& paths, Path state_dir, bool trusted)
      : paths_(paths), state_dir_(std::move(state_dir)), trusted_(trusted) {}

  InputSettings input(ConfigSection& section);
  OutputSettings output(ConfigSection& section);
  HttpSettings http(ConfigSection& section) const;

 private:
  void require_protection(const ConfigSection& section, const std::string& key, const std::string& host,
                          std::string_view remedy) const;
  [[nodiscard]] CurveSettings curve(ConfigSection section) const;
  ZmqSettings zmq(ConfigSection& section, const std::vector<std::string>& sockets) const;
  void read_login(ConfigSection& section, auto& settings) const;
  NatsSettings nats(ConfigSection& section) const;
  MqttSettings mqtt(ConfigSection& section, std::string_view role);
  WebhookSettings hook(ConfigSection& section, bool is_alertmanager) const;
  std::string default_client_id(std::string_view role);

  const PathResolver& paths_;
  Path state_dir_;
  bool trusted_;
  int clients_ = 0;
};

}  // namespace eigenwatch
