#pragma once

#include <optional>
#include <zmq.hpp>

#include "transport/zmq/zap_authenticator.h"
#include "transport/zmq/zmq_settings.h"

namespace eigenwatch {

// Retries a call that a signal has interrupted.
template <typename Call>
auto uninterrupted(Call call) {
  for (;;) {
    try {
      return call();
    } catch (const zmq::error_t& error) {
      if (error.num() != EINTR) throw;
    }
  }
}

// A socket with a context of its own, so that closing it waits for this socket alone.
struct ZmqSocket {
  ZmqSettings settings;
  zmq::context_t context;
  std::optional<ZapAuthenticator> authenticator;
  zmq::socket_t socket;
  zmq::socket_t events;  // of its connections
  std::string address;   // once attached

  ZmqSocket(ZmqSettings chosen, zmq::socket_type type, std::function<void()> on_refusal = {});
  ZmqSocket(const ZmqSocket&) = delete;
  ZmqSocket& operator=(const ZmqSocket&) = delete;
  ~ZmqSocket() { stop_watching(); }

  void attach();

  // Takes up settings that only allow more keys. To shut a key out, its connections must be dropped.
  bool reconfigure(const TransportSettings& wanted);

  void watch(int which);
  void stop_watching();

  // 0 if there is none.
  std::uint16_t next_event();
};

}  // namespace eigenwatch
