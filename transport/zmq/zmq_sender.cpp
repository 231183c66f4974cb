#include "transport/zmq/zmq_sender.h"

#include "core/error.h"
#include "transport/zmq/zmq_socket.h"

namespace eigenwatch {

struct ZmqSender::Connection : ZmqSocket {
  using ZmqSocket::ZmqSocket;
  std::chrono::milliseconds timeout{};
  std::uint64_t sent = 0;

  void require_connection() {
    while (const std::uint16_t event = next_event()) {
      if (event == ZMQ_EVENT_DISCONNECTED)
        throw Error("{} went away, and the last messages may be lost", settings.endpoint);
    }
  }

  void send(std::string_view frame, zmq::send_flags flags) {
    if (uninterrupted([&] { return socket.send(zmq::buffer(frame), flags); })) return;
    require_connection();
    throw Error("{} has taken nothing for {} s", settings.endpoint, timeout.count() / 1000);
  }
};

ZmqSender::ZmqSender(const ZmqSettings& settings, std::chrono::milliseconds timeout)
    : link_(std::make_unique<Connection>(
          settings, settings.socket == "pub" ? zmq::socket_type::xpub : zmq::socket_type::push)) {
  const auto wait = static_cast<int>(timeout.count());
  const bool publishes = settings.socket == "pub";
  link_->timeout = timeout;
  link_->socket.set(zmq::sockopt::sndtimeo, wait);
  link_->socket.set(zmq::sockopt::sndhwm, 4000);
  if (publishes) link_->socket.set(zmq::sockopt::xpub_nodrop, true);
  link_->watch(ZMQ_EVENT_HANDSHAKE_SUCCEEDED | ZMQ_EVENT_DISCONNECTED);
  link_->attach();
  // What a publisher sends before the subscription has come is dropped.
  zmq::pollitem_t ready{publishes ? link_->socket.handle() : link_->events.handle(), 0, ZMQ_POLLIN, 0};
  const bool answered = uninterrupted([&] { return zmq::poll(&ready, 1, timeout); }) > 0;
  if (!answered || link_->next_event() == ZMQ_EVENT_DISCONNECTED) {
    throw Error("no daemon with a {} input answered at {}, or {}", publishes ? "sub" : "pull",
                settings.endpoint, settings.curve ? "it does not accept these keys" : "it needs keys");
  }
}

ZmqSender::~ZmqSender() = default;

void ZmqSender::send(std::string_view topic, std::string_view payload) {
  if (!topic.empty()) link_->send(topic, zmq::send_flags::sndmore);
  link_->send(payload, zmq::send_flags::none);
  if (++link_->sent % 256 == 0) link_->require_connection();
}

void ZmqSender::finish() {
  link_->require_connection();
  link_->stop_watching();
  link_->socket.set(zmq::sockopt::linger, static_cast<int>(link_->timeout.count()));
  const auto start = std::chrono::steady_clock::now();
  link_->socket.close();
  link_->authenticator.reset();
  link_->context.close();
  if (std::chrono::steady_clock::now() - start >= link_->timeout)
    throw Error("{} did not take the last messages", link_->settings.endpoint);
}

}  // namespace eigenwatch
