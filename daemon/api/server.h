#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "config/config.h"
#include "core/error.h"
#include "io/json.h"

namespace eigenwatch {

struct HttpRequest {
  Json query;  // its values are text
  const std::string& body;
};

struct HttpResponse {
  std::string body;
  std::string type = "application/json";
  int status = 200;
};

// A request names something that is not there: status 404.
class NotFound : public Error {
 public:
  using Error::Error;
};

enum class Access {
  kAnyone,
  kReader,    // a GET of the plant's data
  kOperator,  // a POST, which always needs the API's token
};

struct Route {
  std::string path;
  Access access;
  std::function<HttpResponse(const HttpRequest&)> answer;  // called from the server's threads
};

// Serves routes to the clients that have access to them.
class HttpServer {
 public:
  // Takes the port at once, and throws an Error if it cannot.
  explicit HttpServer(HttpSettings settings);
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

  void start(std::vector<Route> routes, std::string api_token);

  // Adopts settings for the same address, or returns false.
  bool reconfigure(const HttpSettings& settings);

  // "http://host:port", with the port that was chosen if any was asked for.
  [[nodiscard]] const std::string& address() const { return address_; }

 private:
  struct Engine;
  std::unique_ptr<Engine> engine_;
  std::string address_;
};

}  // namespace eigenwatch
