#include "transport/zmq/zap_authenticator.h"

#include <fmt/core.h>

#include <array>
#include <csignal>
#include <utility>
#include <zmq_addon.hpp>

#include "io/log.h"

namespace eigenwatch {
namespace {

// The frames of a request, in ZeroMQ's authentication protocol (ZAP).
enum ZapFrame { kZapVersion, kZapId, kZapDomain, kZapPeer, kZapIdentity, kZapMechanism, kZapKey, kZapFrames };

std::string client_key(const std::vector<zmq::message_t>& request) {
  if (request.size() != kZapFrames || request[kZapMechanism].to_string_view() != "CURVE" ||
      request[kZapKey].size() != 32)
    return {};
  std::array<char, 41> text{};
  return zmq_z85_encode(text.data(), request[kZapKey].data<std::uint8_t>(), request[kZapKey].size());
}

}  // namespace

ZapAuthenticator::ZapAuthenticator(zmq::context_t& context, std::string endpoint,
                                   std::set<std::string> allowed, std::function<void()> on_refusal)
    : context_(context),
      endpoint_(std::move(endpoint)),
      allowed_(std::move(allowed)),
      on_refusal_(std::move(on_refusal)) {
  zmq::socket_t socket(context, zmq::socket_type::rep);
  socket.set(zmq::sockopt::linger, 0);
  socket.bind("inproc://zeromq.zap.01");
  thread_ =
      std::jthread([this, socket = std::move(socket)]() mutable { answer_requests(std::move(socket)); });
}

void ZapAuthenticator::allow(std::set<std::string> keys) {
  const std::scoped_lock lock(mutex_);
  allowed_ = std::move(keys);
}

bool ZapAuthenticator::admits(const std::string& key, std::string_view peer) {
  const std::scoped_lock lock(mutex_);
  if (allowed_.contains(key)) return true;
  if (on_refusal_) on_refusal_();
  if (refusal_log_.is_due()) {
    log_warning(
        fmt::format("{}: refused {}, whose public key {} is not allowed. Further refusals are only counted.",
                    endpoint_, peer, key));
  }
  return false;
}

void ZapAuthenticator::answer_requests(zmq::socket_t socket) {
  // A signal must not come between a request and its answer.
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  for (;;) {
    try {
      std::vector<zmq::message_t> request;
      std::ignore = zmq::recv_multipart(socket, std::back_inserter(request));
      const bool admitted = admits(client_key(request), request.at(kZapPeer).to_string_view());
      const zmq::const_buffer none;
      zmq::send_multipart(socket,
                          std::array{zmq::str_buffer("1.0"), zmq::buffer(request[kZapId].to_string_view()),
                                     zmq::str_buffer(admitted ? "200" : "400"), none, none, none});
    } catch (const zmq::error_t& error) {
      if (error.num() == ETERM) return;
    }
  }
}

}  // namespace eigenwatch
