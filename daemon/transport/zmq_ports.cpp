#include "daemon/transport/zmq_ports.h"

#include <cstring>
#include <zmq.hpp>

#include "core/error.h"
#include "core/limits.h"

namespace eigenwatch {
namespace {

// A frame over the socket's limit costs the connection and the messages just behind. So that is set well
// above the message limit, and what lies between is refused one message at a time.
constexpr std::int64_t kLargestFrame = 16 * kMaxMessageBytes;
constexpr int kQueuedPerPeer = 4000;

// A signal makes any call fail once.
template <typename Call>
auto uninterrupted(Call call) {
  for (;;) {
    try {
      return call();
    } catch (const zmq::error_t& error) {
      if (error.num() != EINTR) throw;
    }
  }
}

}  // namespace

// A socket with a context of its own, whose end therefore waits for this socket alone.
struct ZmqSocket {
  ZmqSettings settings;
  zmq::context_t context;
  zmq::socket_t socket;
  zmq::socket_t events;  // of its connections

  ZmqSocket(ZmqSettings chosen, zmq::socket_type type) : settings(std::move(chosen)), socket(context, type) {
    socket.set(zmq::sockopt::linger, 0);
    socket.set(zmq::sockopt::ipv6, settings.endpoint.find('[') != std::string::npos);
    socket.set(zmq::sockopt::maxmsgsize, kLargestFrame);
    // Heartbeats would drop a connection whose receiver is only busy.
    socket.set(zmq::sockopt::tcp_keepalive, 1);
    socket.set(zmq::sockopt::tcp_keepalive_idle, 60);
  }
  ZmqSocket(const ZmqSocket&) = delete;
  ZmqSocket& operator=(const ZmqSocket&) = delete;
  ~ZmqSocket() { stop_watching(); }

  void attach() {
    try {
      settings.bind ? socket.bind(settings.endpoint) : socket.connect(settings.endpoint);
    } catch (const zmq::error_t& error) {
      throw Error("cannot {} {}: {}", settings.bind ? "listen on" : "connect to", settings.endpoint,
                  error.what());
    }
  }

  void watch(int which) {
    zmq_socket_monitor(socket.handle(), "inproc://events", which);
    events = zmq::socket_t(context, zmq::socket_type::pair);
    events.connect("inproc://events");
  }

  void stop_watching() {
    if (events && socket) zmq_socket_monitor(socket.handle(), nullptr, 0);
    events.close();
  }

  // 0 if there is none.
  std::uint16_t next_event() {
    zmq::message_t frame;
    if (!events || !uninterrupted([&] { return events.recv(frame, zmq::recv_flags::dontwait); })) return 0;
    std::uint16_t event = 0;
    std::memcpy(&event, frame.data(), sizeof event);
    while (frame.more()) std::ignore = uninterrupted([&] { return events.recv(frame); });
    return event;
  }

  [[nodiscard]] std::string address() const {
    return settings.bind ? socket.get(zmq::sockopt::last_endpoint) : settings.endpoint;
  }
};

namespace {

class ZmqInput : public InputPort {
 public:
  ZmqInput(const ZmqSettings& settings, const std::vector<std::string>& topics)
      : link_(settings, settings.socket == "sub" ? zmq::socket_type::sub : zmq::socket_type::pull) {
    link_.socket.set(zmq::sockopt::rcvhwm, kQueuedPerPeer);
    if (settings.socket == "sub" && topics.empty()) link_.socket.set(zmq::sockopt::subscribe, "");
    for (const std::string& topic : topics) link_.socket.set(zmq::sockopt::subscribe, topic);
    if (!settings.bind) link_.watch(ZMQ_EVENT_DISCONNECTED | ZMQ_EVENT_CONNECT_RETRIED);
    link_.attach();
  }

  std::size_t receive(std::size_t most, const std::function<void(const Delivery&)>& take) override {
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
    if (count == 0) mend();
    return count;
  }

  [[nodiscard]] int descriptor() const override { return link_.socket.get(zmq::sockopt::fd); }
  [[nodiscard]] std::string address() const override { return link_.address(); }

 private:
  // After a frame over the limit, a connecting socket does not try again by itself as it otherwise does.
  void mend() {
    const bool was_broken = broken_;
    while (const std::uint16_t event = link_.next_event()) broken_ = event == ZMQ_EVENT_DISCONNECTED;
    if (!was_broken || !broken_) return;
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
};

class ZmqOutput : public OutputPort {
 public:
  explicit ZmqOutput(const ZmqSettings& settings) : link_(settings, zmq::socket_type::pub) {
    link_.socket.set(zmq::sockopt::sndhwm, 10000);
    link_.socket.set(zmq::sockopt::linger, 1000);
    link_.attach();
  }

  bool publish(const std::string& topic, std::string_view payload) override {
    // A new subscription counts only once the socket has looked at its mail, which sending may put off.
    std::ignore = uninterrupted([&] { return link_.socket.get(zmq::sockopt::events); });
    uninterrupted([&] { return link_.socket.send(zmq::buffer(topic), zmq::send_flags::sndmore); });
    return uninterrupted([&] { return link_.socket.send(zmq::buffer(payload)); }).has_value();
  }

  [[nodiscard]] std::string address() const override { return link_.address(); }

 private:
  ZmqSocket link_;
};

}  // namespace

std::unique_ptr<InputPort> open_zmq_input(const ZmqSettings& settings,
                                          const std::vector<std::string>& topics) {
  return std::make_unique<ZmqInput>(settings, topics);
}

std::unique_ptr<OutputPort> open_zmq_output(const ZmqSettings& settings) {
  return std::make_unique<ZmqOutput>(settings);
}

struct ZmqSender::Link : ZmqSocket {
  using ZmqSocket::ZmqSocket;
  std::chrono::milliseconds patience{};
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
    throw Error("{} has taken nothing for {} s", settings.endpoint, patience.count() / 1000);
  }
};

ZmqSender::ZmqSender(const ZmqSettings& settings, std::chrono::milliseconds patience)
    : link_(std::make_unique<Link>(
          settings, settings.socket == "pub" ? zmq::socket_type::xpub : zmq::socket_type::push)) {
  const auto wait = static_cast<int>(patience.count());
  const bool publishes = settings.socket == "pub";
  link_->patience = patience;
  link_->socket.set(zmq::sockopt::sndtimeo, wait);
  link_->socket.set(zmq::sockopt::sndhwm, kQueuedPerPeer);
  if (publishes) link_->socket.set(zmq::sockopt::xpub_nodrop, true);
  link_->watch(ZMQ_EVENT_HANDSHAKE_SUCCEEDED | ZMQ_EVENT_DISCONNECTED);
  link_->attach();
  // What a publisher sends before the subscription has come is dropped.
  zmq::pollitem_t ready{publishes ? link_->socket.handle() : link_->events.handle(), 0, ZMQ_POLLIN, 0};
  const bool answered = uninterrupted([&] { return zmq::poll(&ready, 1, patience); }) > 0;
  if (!answered || link_->next_event() == ZMQ_EVENT_DISCONNECTED) {
    throw Error("no daemon with a {} input answered at {}", publishes ? "sub" : "pull", settings.endpoint);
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
  link_->socket.set(zmq::sockopt::linger, static_cast<int>(link_->patience.count()));
  const auto start = std::chrono::steady_clock::now();
  link_->socket.close();
  link_->context.close();
  if (std::chrono::steady_clock::now() - start >= link_->patience)
    throw Error("{} did not take the last messages", link_->settings.endpoint);
}

}  // namespace eigenwatch
