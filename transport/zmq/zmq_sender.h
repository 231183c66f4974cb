#pragma once

#include <chrono>
#include <memory>

#include "transport/zmq/zmq_settings.h"

namespace eigenwatch {

// Sends to a daemon's input, from a push or a pub socket, and loses nothing without saying so.
class ZmqSender {
 public:
  // Waits up to `timeout` for the daemon to be there, and as long whenever it takes nothing.
  ZmqSender(const ZmqSettings& settings, std::chrono::milliseconds timeout);
  ZmqSender(const ZmqSender&) = delete;
  ZmqSender& operator=(const ZmqSender&) = delete;
  ~ZmqSender();

  void send(std::string_view topic, std::string_view payload);

  // Returns once everything has left.
  void finish();

 private:
  struct Connection;
  std::unique_ptr<Connection> link_;
};

}  // namespace eigenwatch
