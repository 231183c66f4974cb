#include "transport/zmq/zmq_endpoints.h"

#include <utility>

#include "transport/zmq/zmq_socket.h"

namespace eigenwatch {
namespace {

// ZeroMQ counts messages and not bytes, so this times the largest message bounds what one sender can hold.
constexpr int kQueuedPerPeer = 256;
constexpr int kHeartbeatMilliseconds = 2000;
constexpr int kStallMilliseconds = 10000;

class ZmqInput : public Input {
 public:
  ZmqInput(const ZmqSettings& settings, const std::vector<std::string>& topics,
           std::function<void()> on_refusal)
      : link_(settings, settings.socket == "sub" ? zmq::socket_type::sub : zmq::socket_type::pull,
              std::move(on_refusal)) {
    link_.socket.set(zmq::sockopt::rcvhwm, kQueuedPerPeer);
    if (settings.socket == "sub" && topics.empty()) link_.socket.set(zmq::sockopt::subscribe, "");
    // A link can stall without closing, and a subscriber would never notice. A pull socket gets no
    // heartbeats: they would drop the messages that wait while the daemon is busy, which a publisher drops
    // anyway.
    if (settings.socket == "sub") {
      link_.socket.set(zmq::sockopt::heartbeat_ivl, kHeartbeatMilliseconds);
      link_.socket.set(zmq::sockopt::heartbeat_timeout, kStallMilliseconds);
    }
    for (const std::string& topic : topics) link_.socket.set(zmq::sockopt::subscribe, topic);
    link_.watch(ZMQ_EVENT_DISCONNECTED | ZMQ_EVENT_CONNECT_RETRIED);
    link_.attach();
  }

  std::size_t receive(std::size_t most, const std::function<void(const ReceivedMessage&)>& take) override {
    std::size_t count = 0;
    for (; count < most && read(first_, zmq::recv_flags::dontwait); ++count) {
      if (!first_.more()) {
        take({.payload = first_.to_string_view()});
        continue;
      }
      int frames = 1;
      do {
        read(last_, zmq::recv_flags::none);
        ++frames;
      } while (last_.more());
      take({.topic = first_.to_string_view(), .payload = last_.to_string_view(), .malformed = frames > 2});
    }
    // Reading the monitor costs a system call, but unread events would block the socket.
    if (count == 0 || ++calls_ % 16 == 0) follow_connections(count == 0);
    return count;
  }

  std::size_t take_disconnections() override { return std::exchange(disconnections_, 0); }
  [[nodiscard]] int descriptor() const override { return link_.socket.get(zmq::sockopt::fd); }
  [[nodiscard]] std::string address() const override { return link_.address; }
  bool reconfigure(const TransportSettings& wanted) override { return link_.reconfigure(wanted); }

 private:
  // After a frame over the limit, a connecting socket does not try again by itself as it otherwise does.
  void follow_connections(bool is_drained) {
    const bool was_broken = broken_;
    while (const std::uint16_t event = link_.next_event()) {
      broken_ = event == ZMQ_EVENT_DISCONNECTED;
      disconnections_ += broken_ ? 1 : 0;
    }
    if (!was_broken || !broken_ || !is_drained || link_.settings.bind) return;
    zmq_disconnect(link_.socket.handle(), link_.settings.endpoint.c_str());
    link_.attach();
    broken_ = false;
  }

  bool read(zmq::message_t& frame, zmq::recv_flags flags) {
    return uninterrupted([&] { return link_.socket.recv(frame, flags); }).has_value();
  }

  ZmqSocket link_;
  zmq::message_t first_;
  zmq::message_t last_;
  bool broken_ = false;
  std::size_t disconnections_ = 0;
  std::size_t calls_ = 0;
};

class ZmqOutput : public Output {
 public:
  ZmqOutput(const ZmqSettings& settings, std::function<void()> on_refusal)
      : link_(settings, zmq::socket_type::pub, std::move(on_refusal)) {
    link_.socket.set(zmq::sockopt::sndhwm, 10000);
    link_.socket.set(zmq::sockopt::xpub_nodrop, true);
    link_.socket.set(zmq::sockopt::linger, 1000);
    link_.attach();
  }

  bool publish(const std::string& topic, std::string_view payload) override {
    // A new subscription counts only once the socket has processed its pending commands, which a send may
    // skip.
    std::ignore = uninterrupted([&] { return link_.socket.get(zmq::sockopt::events); });
    // The socket only reports a full subscriber by refusing the message, which the others must still get.
    // It then silently skips that subscriber until there is room.
    const bool all_have_room = send(topic, zmq::send_flags::sndmore);
    if (!all_have_room) {
      link_.socket.set(zmq::sockopt::xpub_nodrop, false);
      send(topic, zmq::send_flags::sndmore);
    }
    send(payload, zmq::send_flags::none);
    if (!all_have_room) link_.socket.set(zmq::sockopt::xpub_nodrop, true);
    return all_have_room;
  }

  [[nodiscard]] std::string address() const override { return link_.address; }
  bool reconfigure(const TransportSettings& wanted) override { return link_.reconfigure(wanted); }

 private:
  bool send(std::string_view frame, zmq::send_flags flags) {
    return uninterrupted(
               [&] { return link_.socket.send(zmq::buffer(frame), flags | zmq::send_flags::dontwait); })
        .has_value();
  }

  ZmqSocket link_;
};

}  // namespace

std::unique_ptr<Input> open_zmq_input(const ZmqSettings& settings, const std::vector<std::string>& topics,
                                      std::function<void()> on_refusal) {
  return std::make_unique<ZmqInput>(settings, topics, std::move(on_refusal));
}

std::unique_ptr<Output> open_zmq_output(const ZmqSettings& settings, std::function<void()> on_refusal) {
  return std::make_unique<ZmqOutput>(settings, std::move(on_refusal));
}

}  // namespace eigenwatch
