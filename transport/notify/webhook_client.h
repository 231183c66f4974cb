#pragma once

#include <memory>
#include <stop_token>
#include <string>

#include "io/log_once.h"
#include "transport/base/endpoint.h"
#include "transport/notify/webhook_settings.h"

namespace eigenwatch {

// Posts JSON to one URL until the receiver accepts it. For one thread.
class WebhookClient {
 public:
  explicit WebhookClient(WebhookSettings settings);
  WebhookClient(const WebhookClient&) = delete;
  WebhookClient& operator=(const WebhookClient&) = delete;
  ~WebhookClient();

  // It is refused only where the receiver says, several times, that this very body is what is wrong.
  DeliveryResult post(const std::string& body, const std::stop_token& stop);

 private:
  struct Client;

  WebhookSettings settings_;
  std::unique_ptr<Client> client_;
  LogOnce problem_log_;
};

}  // namespace eigenwatch
