#include "tests/support/webhook_receiver.h"

#include <csignal>

#include "core/linalg/matrix.h"
#include "tests/support/running_daemon.h"

// After Eigen, which one of its macros would break.
#include <httplib.h>

namespace eigenwatch::test {

struct WebhookReceiver::Server {
  std::unique_ptr<httplib::Server> http;
  std::mutex mutex;
  std::vector<Post> posts;
  std::jthread thread;
};

WebhookReceiver::WebhookReceiver(const std::string& certificate) : server_(std::make_unique<Server>()) {
  std::signal(SIGPIPE, SIG_IGN);
  server_->http = certificate.empty() ? std::make_unique<httplib::Server>()
                                      : std::make_unique<httplib::SSLServer>((certificate + ".pem").c_str(),
                                                                             (certificate + ".key").c_str());
  server_->http->set_keep_alive_timeout(1);
  server_->http->Post(".*", [this](const httplib::Request& asked, httplib::Response& response) {
    response.status = status;
    const std::scoped_lock lock(server_->mutex);
    if (response.status == 200) {
      server_->posts.push_back(
          {asked.target, asked.get_header_value("Authorization"), Json::parse(asked.body)});
    } else {
      ++refusals;
    }
  });
  url_ = (certificate.empty() ? "http" : "https") + std::string("://127.0.0.1:") +
         std::to_string(server_->http->bind_to_any_port("127.0.0.1"));
  server_->thread = std::jthread([this] { server_->http->listen_after_bind(); });
  eventually([&] { return server_->http->is_running(); });
}

WebhookReceiver::~WebhookReceiver() { server_->http->stop(); }

std::vector<WebhookReceiver::Post> WebhookReceiver::posts() const {
  const std::scoped_lock lock(server_->mutex);
  return server_->posts;
}

std::vector<Json> WebhookReceiver::bodies() const {
  std::vector<Json> all;
  for (const Post& post : posts()) all.push_back(post.body);
  return all;
}

}  // namespace eigenwatch::test
