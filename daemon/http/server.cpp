#include "daemon/http/server.h"

#include <httplib.h>

#include <atomic>
#include <system_error>
#include <thread>

#include "config/section.h"
#include "core/error.h"
#include "core/train/options.h"
#include "io/digest.h"

namespace eigenwatch {
namespace {

constexpr std::size_t kLargestRequest = 16384;
constexpr const char* kPlainText = "text/plain; charset=utf-8";

void answer(httplib::Response& response, int status, const Json& body) {
  response.status = status;
  response.set_content(to_text(body) + '\n', "application/json");
}

Action parse_action(const std::string& body) {
  const Json json = parse_json(body, "the request");
  Section fields(json, "");
  Action action{.verb = *from_name<Verb>(fields.choice("action", {kNames<Verb>.begin(), kNames<Verb>.end()})),
                .asset = fields.required_text("asset"),
                .by = fields.required_text("by"),
                .note = fields.text("note").value_or("")};
  if (action.verb == Verb::kRebaseline || action.verb == Verb::kRetire)
    action.sensor = fields.required_text("sensor");
  if (action.verb == Verb::kRebaseline)
    action.samples = fields.count("samples", kLeastTrainingRows, 1'000'000);
  if (action.verb == Verb::kAccept) action.samples = fields.count("samples", 100, 1'000'000);
  fields.finish();
  return action;
}

// Runs before any body is read: the library's own limit does not cover one sent in chunks.
bool refuses(const httplib::Request& request, httplib::Response& response, const std::string& token) {
  const bool reads = request.method == "GET" || request.method == "HEAD";
  if (reads && !request.path.starts_with("/api/")) return false;
  if (!secrets_match(request.get_header_value("Authorization"), "Bearer " + token)) {
    answer(response, 401, {{"error", "this needs the token in the state folder's api-token file"}});
  } else if (!reads && (request.has_header("Transfer-Encoding") || request.has_header("Content-Encoding") ||
                        !request.has_header("Content-Length"))) {
    answer(response, 411, {{"error", "send a plain body with a Content-Length"}});
  } else {
    return false;
  }
  return true;
}

}  // namespace

struct HttpServer::Engine {
  httplib::Server server;
  HttpHandlers handlers;
  std::atomic<bool> ended = false;
  std::jthread thread;
};

HttpServer::HttpServer(const HttpSettings& settings) : engine_(std::make_unique<Engine>()) {
  httplib::Server& server = engine_->server;
  // The library's default would let a second daemon share the port without a word.
  server.set_socket_options([](int socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  server.set_payload_max_length(kLargestRequest);
  server.set_tcp_nodelay(true);
  // An idle connection holds a thread, and would hold up a stop.
  server.set_keep_alive_max_count(1);
  server.set_keep_alive_timeout(1);
  server.set_read_timeout(2);
  const std::string host = settings.host == "*" ? "0.0.0.0" : settings.host;
  const int port = settings.port == 0                         ? server.bind_to_any_port(host)
                   : server.bind_to_port(host, settings.port) ? settings.port
                                                              : -1;
  if (port < 0)
    throw Error("cannot listen on {}:{} for HTTP: {}", host, settings.port,
                std::generic_category().message(errno));
  address_ = host.find(':') == std::string::npos ? fmt::format("http://{}:{}", host, port)
                                                 : fmt::format("http://[{}]:{}", host, port);
}

HttpServer::~HttpServer() { stop(); }

void HttpServer::start(HttpHandlers handlers, std::string token) {
  using Request = const httplib::Request&;
  using Response = httplib::Response&;
  using Outcome = httplib::Server::HandlerResponse;
  httplib::Server& server = engine_->server;
  const HttpHandlers& daemon = engine_->handlers = std::move(handlers);
  server.set_pre_routing_handler([token = std::move(token)](Request request, Response response) {
    return refuses(request, response, token) ? Outcome::Handled : Outcome::Unhandled;
  });
  server.Get("/metrics", [&](Request, Response response) {
    response.set_content(daemon.metrics(), "text/plain; version=0.0.4; charset=utf-8");
  });
  server.Get("/healthz", [](Request, Response response) { response.set_content("ok\n", kPlainText); });
  server.Get("/readyz", [&](Request, Response response) {
    const std::optional<std::string> reason = daemon.unready();
    response.status = reason ? 503 : 200;
    response.set_content(reason.value_or("ready") + '\n', kPlainText);
  });
  server.Get("/api/assets", [&](Request, Response response) { answer(response, 200, daemon.status()); });
  server.Post("/api/actions", [&](Request request, Response response) {
    try {
      answer(response, 200, {{"summary", daemon.act(parse_action(request.body))}});
    } catch (const std::exception& error) {
      answer(response, 400, {{"error", error.what()}});
    }
  });
  engine_->thread = std::jthread([this] {
    engine_->server.listen_after_bind();
    engine_->ended = true;
  });
  // A stop before the server is listening would do nothing.
  while (!server.is_running() && !engine_->ended) std::this_thread::yield();
}

void HttpServer::stop() {
  engine_->server.stop();
  if (engine_->thread.joinable()) engine_->thread.join();
}

}  // namespace eigenwatch
