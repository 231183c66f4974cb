#pragma once

#include <memory>

#include "daemon/transport/ports.h"

namespace eigenwatch {

// Hears a fleet's readings as they are published, and takes none from it. Throws an Error if it cannot
// connect.
std::unique_ptr<InputPort> overhear_nats(const NatsSettings& settings);

// Puts a lone daemon's events into a stream, each once.
std::unique_ptr<ConfirmingPort> open_nats_output(const NatsSettings& settings);

// Stores a gateway's messages in order, each once. It tries for `patience` whenever the broker fails, and
// then throws an Error.
class NatsSender {
 public:
  NatsSender(const NatsSettings& settings, Duration patience);
  NatsSender(const NatsSender&) = delete;
  NatsSender& operator=(const NatsSender&) = delete;
  ~NatsSender();

  void send(std::string_view feed, std::string_view payload);

 private:
  struct Link;
  std::unique_ptr<Link> link_;
};

}  // namespace eigenwatch
