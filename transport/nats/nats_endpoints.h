#pragma once

#include <memory>

#include "transport/base/endpoint.h"
#include "transport/nats/nats_settings.h"

namespace eigenwatch {

// Subscribes to a cluster's readings as they are published, without consuming them. Throws an Error if it
// cannot connect.
std::unique_ptr<Input> open_nats_listener(const NatsSettings& settings);

// Puts a standalone daemon's events into a stream, each once.
std::unique_ptr<ReliableOutput> open_nats_output(const NatsSettings& settings);

// Stores a gateway's messages in order, each once. It tries for `timeout` whenever the broker fails, and
// then throws an Error.
class NatsSender {
 public:
  NatsSender(const NatsSettings& settings, Duration timeout);
  NatsSender(const NatsSender&) = delete;
  NatsSender& operator=(const NatsSender&) = delete;
  ~NatsSender();

  void send(std::string_view feed, std::string_view payload);

 private:
  struct Connection;
  std::unique_ptr<Connection> link_;
};

}  // namespace eigenwatch
