#pragma once

#include "config/surroundings.h"

namespace eigenwatch {

// Reads the config's inputs, outputs and HTTP server. Nothing may listen beyond this machine without
// authentication, unless the network is `trusted`.
class ConnectionParser {
 public:
  ConnectionParser(const Surroundings& around, Path state_dir, bool trusted)
      : around_(around), state_dir_(std::move(state_dir)), trusted_(trusted) {}

  InputSettings input(Section& section);
  OutputSettings output(Section& section);
  HttpSettings http(Section& section) const;

 private:
  void require_protection(const Section& section, const std::string& key, const std::string& host,
                          std::string_view remedy) const;
  [[nodiscard]] CurveSettings curve(Section section) const;
  ZmqSettings zmq(Section& section, const std::vector<std::string>& sockets) const;
  void read_login(Section& section, auto& settings) const;
  NatsSettings nats(Section& section) const;
  MqttSettings mqtt(Section& section, std::string_view role);
  HookSettings hook(Section& section, bool is_alertmanager) const;
  std::string default_client_id(std::string_view role);

  const Surroundings& around_;
  Path state_dir_;
  bool trusted_;
  int clients_ = 0;
};

}  // namespace eigenwatch
