#pragma once

#include <deque>

#include "io/clock.h"
#include "tests/support/running_daemon.h"
#include "transport/nats/nats_endpoints.h"

namespace eigenwatch::test {

// Real servers with JetStream, on loopback and in the working directory.
class NatsCluster {
 public:
  // `more` is added to each one's settings.
  explicit NatsCluster(std::size_t nodes, std::string more = "");

  void start(std::size_t node);
  void kill(std::size_t node) { servers_[node].reset(); }

  // The node that leads most of the streams.
  [[nodiscard]] std::size_t busiest() const;

  [[nodiscard]] NatsSettings settings() const;

  // As a config's input or output.
  [[nodiscard]] Json link(const Json& more = Json::object()) const;

  // The records of this type in the event stream, or all.
  [[nodiscard]] std::vector<Json> records(const std::string& type = "") const;

  // Its alert events, as a replay gives them.
  [[nodiscard]] std::vector<Json> events() const;

  // What a node's own monitoring says of its streams and their consumers.
  [[nodiscard]] Json streams(std::size_t node = 0) const;

 private:
  struct Ports {
    int client;
    int route;
    int monitor;
  };

  std::string more_;
  std::vector<Ports> ports_;
  std::deque<std::optional<ChildProcess>> servers_;
  mutable std::vector<Json> records_;
};

}  // namespace eigenwatch::test
