#pragma once

#include <functional>
#include <mutex>
#include <set>
#include <string>
#include <thread>
#include <zmq.hpp>

#include "io/log_once.h"

namespace eigenwatch {

// Admits only the listed public keys to a context's CURVE servers. Without one, ZeroMQ admits any client
// that knows the server's public key. It has a thread of its own.
class ZapAuthenticator {
 public:
  ZapAuthenticator(zmq::context_t& context, std::string endpoint, std::set<std::string> allowed,
                   std::function<void()> on_refusal);
  ZapAuthenticator(const ZapAuthenticator&) = delete;
  ZapAuthenticator& operator=(const ZapAuthenticator&) = delete;
  ~ZapAuthenticator() { context_.shutdown(); }

  void allow(std::set<std::string> keys);

 private:
  void answer_requests(zmq::socket_t socket);
  bool admits(const std::string& key, std::string_view peer);

  zmq::context_t& context_;
  std::string endpoint_;
  std::mutex mutex_;
  std::set<std::string> allowed_;
  std::function<void()> on_refusal_;
  LogOnce refusal_log_;
  std::jthread thread_;
};

}  // namespace eigenwatch
