#include "transport/zmq/zmq_socket.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "core/error.h"
#include "core/size_limits.h"
#include "transport/zmq/curve_keys.h"

namespace eigenwatch {
namespace {

// A frame over the socket's limit costs the connection and the messages just behind. So that is set well
// above the message limit, and what lies between is refused one message at a time.
constexpr std::int64_t kLargestFrame = 16 * kMaxMessageBytes;

// ZeroMQ would silently replace another process's socket file.
bool is_listened_on(const std::string& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  const int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  const bool answers = connect(probe, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
  close(probe);
  return answers;
}

}  // namespace

ZmqSocket::ZmqSocket(ZmqSettings chosen, zmq::socket_type type, std::function<void()> on_refusal)
    : settings(std::move(chosen)), socket(context, type) {
  socket.set(zmq::sockopt::linger, 0);
  socket.set(zmq::sockopt::ipv6, settings.endpoint.find('[') != std::string::npos);
  socket.set(zmq::sockopt::maxmsgsize, kLargestFrame);
  socket.set(zmq::sockopt::tcp_keepalive, 1);
  socket.set(zmq::sockopt::tcp_keepalive_idle, 60);
  if (!settings.curve) return;
  const CurveSettings& curve = *settings.curve;
  socket.set(zmq::sockopt::curve_secretkey, curve.secret_key);
  if (curve.server_key.empty()) {
    authenticator.emplace(context, settings.endpoint, curve.allowed, std::move(on_refusal));
    socket.set(zmq::sockopt::curve_server, true);
    socket.set(zmq::sockopt::zap_domain, "eigenwatch");
  } else {
    socket.set(zmq::sockopt::curve_publickey, public_key_of(curve.secret_key));
    socket.set(zmq::sockopt::curve_serverkey, curve.server_key);
  }
}

void ZmqSocket::attach() {
  if (settings.bind && settings.endpoint.starts_with("ipc://") && is_listened_on(settings.endpoint.substr(6)))
    throw Error("cannot listen on {}: another program does", settings.endpoint);
  try {
    uninterrupted(
        [&] { settings.bind ? socket.bind(settings.endpoint) : socket.connect(settings.endpoint); });
  } catch (const zmq::error_t& error) {
    throw Error("cannot {} {}: {}", settings.bind ? "listen on" : "connect to", settings.endpoint,
                error.what());
  }
  if (address.empty()) address = settings.bind ? socket.get(zmq::sockopt::last_endpoint) : settings.endpoint;
}

bool ZmqSocket::reconfigure(const TransportSettings& wanted) {
  const auto* next = wanted.as<ZmqSettings>();
  if (!authenticator || next == nullptr || !next->curve) return false;
  ZmqSettings widened = settings;
  widened.curve->allowed.insert(next->curve->allowed.begin(), next->curve->allowed.end());
  if (widened != *next) return false;
  settings = std::move(widened);
  authenticator->allow(settings.curve->allowed);
  return true;
}

void ZmqSocket::watch(int which) {
  zmq_socket_monitor(socket.handle(), "inproc://events", which);
  events = zmq::socket_t(context, zmq::socket_type::pair);
  events.connect("inproc://events");
}

void ZmqSocket::stop_watching() {
  if (events && socket) zmq_socket_monitor(socket.handle(), nullptr, 0);
  events.close();
}

std::uint16_t ZmqSocket::next_event() {
  zmq::message_t frame;
  if (!events || !uninterrupted([&] { return events.recv(frame, zmq::recv_flags::dontwait); })) return 0;
  std::uint16_t event = 0;
  std::memcpy(&event, frame.data(), sizeof event);
  while (frame.more()) std::ignore = uninterrupted([&] { return events.recv(frame); });
  return event;
}

}  // namespace eigenwatch
