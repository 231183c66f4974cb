#include "transport/notify/webhook_client.h"

#include <fmt/core.h>
#include <httplib.h>

#include <condition_variable>
#include <utility>

#include "core/version.h"
#include "io/log.h"

namespace eigenwatch {
namespace {

using namespace std::chrono_literals;

constexpr int kTriesOfBadBody = 3;
constexpr std::chrono::milliseconds kFirstPause = 200ms;
constexpr std::chrono::milliseconds kLongestPause = 15s;

void pause(std::chrono::milliseconds length, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, length, [] { return false; });
}

}  // namespace

struct WebhookClient::Client : httplib::Client {
  using httplib::Client::Client;
};

WebhookClient::WebhookClient(WebhookSettings settings)
    : settings_(std::move(settings)), client_(std::make_unique<Client>(settings_.origin)) {
  client_->set_connection_timeout(2);
  client_->set_read_timeout(10);
  client_->set_keep_alive(true);
  client_->set_tcp_nodelay(true);
  client_->set_url_encode(false);
  client_->set_default_headers({{"User-Agent", fmt::format("eigenwatch/{}", kVersion)}});
  if (settings_.token) client_->set_bearer_token_auth(*settings_.token);
  if (settings_.ca_file) client_->set_ca_cert_path(*settings_.ca_file);
}

WebhookClient::~WebhookClient() = default;

DeliveryResult WebhookClient::post(const std::string& body, const std::stop_token& stop) {
  const std::stop_callback interrupt(stop, [&] { client_->stop(); });
  int refusals = 0;
  for (auto wait = kFirstPause; !stop.stop_requested(); wait = std::min(2 * wait, kLongestPause)) {
    httplib::Request request;
    request.method = "POST";
    request.path = settings_.path;
    request.body = body;
    request.set_header("Content-Type", "application/json");
    request.content_receiver = [](const char*, std::size_t, std::uint64_t, std::uint64_t) {
      return true;
    };  // unread
    const httplib::Result result = client_->send(request);
    const int status = result ? result->status : 0;
    if (status >= 200 && status < 300) {
      if (problem_log_.reset()) log_info(settings_.name + " accepts alerts again.");
      return DeliveryResult::kTaken;
    }
    if ((status == 400 || status == 413 || status == 422) && ++refusals == kTriesOfBadBody) {
      log_error(fmt::format("{} refuses an event with status {}, which is skipped.", settings_.name, status));
      return DeliveryResult::kRefused;
    }
    const std::string problem =
        result ? fmt::format("status {}", status) : httplib::to_string(result.error());
    if (!stop.stop_requested() && problem_log_.is_due(problem))
      log_warning(
          fmt::format("{} does not accept alerts ({}). They wait in the audit log, and will be sent again.",
                      settings_.name, problem));
    pause(wait, stop);
  }
  return DeliveryResult::kStopped;
}

}  // namespace eigenwatch
