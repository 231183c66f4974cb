#include "daemon/api/server.h"

#include <atomic>
#include <system_error>
#include <thread>

#include "daemon/api/auth.h"
#include "daemon/base/stage_queue.h"

// After Eigen, which one of its macros would break.
#include <httplib.h>

namespace eigenwatch {
namespace {

constexpr std::size_t kLargestRequest = 16384;

void send_response(HttpResponse answer, httplib::Response& response) {
  response.status = answer.status;
  response.set_header("Content-Type", answer.type);
  response.body = std::move(answer.body);
}

HttpResponse server_error(const Route& route, const std::exception& error) {
  log_error(fmt::format("A request for {} has failed: {}", route.path, error.what()));
  return error_response(500, error.what());
}

HttpResponse call(const Route& route, const httplib::Request& request) {
  Json query = Json::object();
  for (const auto& [key, value] : request.params) query[key] = value;
  try {
    return route.answer({std::move(query), request.body});
  } catch (const NotFound& error) {
    return error_response(404, error.what());
  } catch (const Unavailable& error) {
    return error_response(503, error.what());
  } catch (const IoError& error) {
    return server_error(route, error);
  } catch (const Error& error) {
    return error_response(400, error.what());
  } catch (const std::exception& error) {
    return server_error(route, error);
  }
}

// The library would choose Brotli at its slowest setting, which takes thirty times as long as gzip.
void prefer_gzip(const httplib::Request& request) {
  auto& headers = const_cast<httplib::Headers&>(request.headers);
  const bool accepts_gzip = request.get_header_value("Accept-Encoding").find("gzip") != std::string::npos;
  headers.erase("Accept-Encoding");
  if (accepts_gzip) headers.emplace("Accept-Encoding", "gzip");
}

}  // namespace

struct HttpServer::Engine {
  httplib::Server server;
  int listener = -1;
  std::vector<Route> routes;
  std::string api_token;
  std::mutex mutex;
  HttpSettings settings;
  std::atomic<bool> ended = false;
  std::jthread thread;

  [[nodiscard]] const Route* route_for(const httplib::Request& request) const {
    const auto route = std::ranges::find(routes, request.path, &Route::path);
    if (route == routes.end()) return nullptr;
    const bool reads = request.method == "GET" || request.method == "HEAD";
    return (route->access == Access::kOperator ? request.method == "POST" : reads) ? &*route : nullptr;
  }

  // Runs before any body is read: the library's own limit does not cover one sent in chunks.
  std::optional<HttpResponse> refusal(const httplib::Request& request) {
    const Route* route = route_for(request);
    if (route == nullptr) return error_response(404, "there is no such path for this method");
    const std::scoped_lock lock(mutex);
    if (auto refused =
            refusal_for({request.get_header_value("Host"), request.get_header_value("Authorization")},
                        route->access, settings, api_token))
      return refused;
    const bool plain = request.has_header("Content-Length") && !request.has_header("Transfer-Encoding") &&
                       !request.has_header("Content-Encoding");
    if (request.method == "POST" && !plain)
      return error_response(411, "send a plain body with a Content-Length");
    return std::nullopt;
  }
};

HttpServer::HttpServer(HttpSettings settings) : engine_(std::make_unique<Engine>()) {
  httplib::Server& server = engine_->server;
  // The library's default would let a second daemon share the port without a word.
  server.set_socket_options([&listener = engine_->listener](int socket) {
    listener = socket;
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  server.set_payload_max_length(kLargestRequest);
  server.set_tcp_nodelay(true);
  // An idle connection holds a thread, and would hold up a stop.
  server.set_keep_alive_max_count(1);
  server.set_keep_alive_timeout(1);
  server.set_read_timeout(2);
  server.set_default_headers({{"X-Content-Type-Options", "nosniff"},
                              {"Cross-Origin-Resource-Policy", "same-origin"},
                              {"Content-Security-Policy",
                               "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
                               "img-src data:; frame-ancestors 'none'"},
                              {"Cache-Control", "no-store"}});
  const std::string host = settings.host == "*" ? "0.0.0.0" : settings.host;
  const int port = settings.port == 0                         ? server.bind_to_any_port(host)
                   : server.bind_to_port(host, settings.port) ? settings.port
                                                              : -1;
  if (port < 0)
    throw Error("cannot listen on {}:{} for HTTP: {}", host, settings.port,
                std::generic_category().message(errno));
  // The library's backlog of 5 makes a burst of clients wait seconds for TCP to try again.
  listen(engine_->listener, SOMAXCONN);
  // Browsers open connections ahead of need. The kernel keeps those until they send, so they take no thread.
  const int seconds = 120;
  setsockopt(engine_->listener, IPPROTO_TCP, TCP_DEFER_ACCEPT, &seconds, sizeof seconds);
  address_ = host.find(':') == std::string::npos ? fmt::format("http://{}:{}", host, port)
                                                 : fmt::format("http://[{}]:{}", host, port);
  engine_->settings = std::move(settings);
}

HttpServer::~HttpServer() {
  if (!engine_->thread.joinable()) start({}, {});  // only a server that has run gives its port back
  engine_->server.stop();
}

bool HttpServer::reconfigure(const HttpSettings& settings) {
  const std::scoped_lock lock(engine_->mutex);
  if (settings.host != engine_->settings.host || settings.port != engine_->settings.port) return false;
  engine_->settings = settings;
  return true;
}

void HttpServer::start(std::vector<Route> routes, std::string api_token) {
  using Outcome = httplib::Server::HandlerResponse;
  Engine& engine = *engine_;
  engine.routes = std::move(routes);
  engine.api_token = std::move(api_token);
  const auto respond = [&](const httplib::Request& request, httplib::Response& response) {
    send_response(call(*engine.route_for(request), request), response);
  };
  engine.server.set_pre_routing_handler(
      [&, respond](const httplib::Request& request, httplib::Response& response) {
        prefer_gzip(request);
        if (std::optional<HttpResponse> refused = engine.refusal(request)) {
          send_response(std::move(*refused), response);
        } else if (request.method == "POST") {
          return Outcome::Unhandled;  // until its body has been read
        } else {
          respond(request, response);
        }
        return Outcome::Handled;
      });
  engine.server.Post(".*", respond);
  engine.thread = std::jthread([&] {
    engine.server.listen_after_bind();
    engine.ended = true;
  });
  // A stop before the server is listening would do nothing.
  while (!engine.server.is_running() && !engine.ended) std::this_thread::yield();
}

}  // namespace eigenwatch
