#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "config/config.h"
#include "daemon/transport/ports.h"

// These throw an Error that names the endpoint if it cannot be used.
namespace eigenwatch {

std::unique_ptr<InputPort> open_zmq_input(const ZmqSettings& settings,
                                          const std::vector<std::string>& topics);
std::unique_ptr<OutputPort> open_zmq_output(const ZmqSettings& settings);

// Sends to a daemon's input, from a push or a pub socket, and loses nothing without saying so.
class ZmqSender {
 public:
  // Waits up to `patience` for the daemon to be there, and as long whenever it takes nothing.
  ZmqSender(const ZmqSettings& settings, std::chrono::milliseconds patience);
  ZmqSender(const ZmqSender&) = delete;
  ZmqSender& operator=(const ZmqSender&) = delete;
  ~ZmqSender();

  void send(std::string_view topic, std::string_view payload);

  // Returns once everything has left.
  void finish();

 private:
  struct Link;
  std::unique_ptr<Link> link_;
};

}  // namespace eigenwatch
