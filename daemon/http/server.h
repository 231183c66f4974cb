#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "config/config.h"
#include "daemon/action.h"
#include "io/json.h"

namespace eigenwatch {

// What the daemon answers with. Called from the server's threads.
struct HttpHandlers {
  std::function<std::string()> metrics;
  std::function<std::optional<std::string>()> unready;  // why, if it is not
  std::function<Json()> status;
  std::function<std::string(const Action&)> act;
};

// Serves /metrics, /healthz and /readyz to anyone, and /api to holders of the token.
class HttpServer {
 public:
  // Takes the port at once, and throws an Error if it cannot.
  explicit HttpServer(const HttpSettings& settings);
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

  void start(HttpHandlers handlers, std::string token);
  void stop();

  // "http://host:port", with the port that was chosen if any was asked for.
  [[nodiscard]] const std::string& address() const { return address_; }

 private:
  struct Engine;
  std::unique_ptr<Engine> engine_;
  std::string address_;
};

}  // namespace eigenwatch
