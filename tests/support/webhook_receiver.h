#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "io/json.h"

namespace eigenwatch::test {

// A web server on loopback that keeps what is posted to it.
class WebhookReceiver {
 public:
  struct Post {
    std::string target;
    std::string authorization;
    Json body;
  };

  // With TLS if there is a certificate: NAME.pem and NAME.key.
  explicit WebhookReceiver(const std::string& certificate = "");
  WebhookReceiver(const WebhookReceiver&) = delete;
  WebhookReceiver& operator=(const WebhookReceiver&) = delete;
  ~WebhookReceiver();

  std::atomic<int> status = 200;  // with any other, it keeps nothing
  std::atomic<int> refusals = 0;

  [[nodiscard]] const std::string& url() const { return url_; }
  [[nodiscard]] std::vector<Post> posts() const;
  [[nodiscard]] std::vector<Json> bodies() const;

 private:
  struct Server;
  std::unique_ptr<Server> server_;
  std::string url_;
};

}  // namespace eigenwatch::test
