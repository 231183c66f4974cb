#include "transport/zmq/zmq_settings.h"

#include <arpa/inet.h>
#include <net/if.h>

#include "io/settings/secret.h"
#include "transport/zmq/zmq_endpoints.h"

namespace eigenwatch {
namespace {

CurveSettings parse_curve(ConfigSection section, const ConnectionParser& parser) {
  const std::string own = section.required_text("secret_key_file");
  const std::vector<std::string> allowed = section.texts("allow");
  const std::optional<std::string> server = section.text("server_key_file");
  section.finish();
  if (allowed.empty() != server.has_value()) {
    section.refuse("", R"(needs either "allow", a list of the public key files of those who may connect, )"
                       R"(or "server_key_file")");
  }
  CurveSettings settings{parser.paths().secret(section, "secret_key_file", own, read_curve_key)};
  for (const std::string& name : allowed)
    settings.allowed.insert(parser.paths().secret(section, "allow", name, read_curve_key));
  if (server)
    settings.server_key = parser.paths().secret(section, "server_key_file", *server, read_curve_key);
  return settings;
}

// ZeroMQ resolves host names only for connecting. A name without a dot may be an interface that is not up
// yet.
bool is_bindable(const std::string& host) {
  in_addr parsed{};
  if (host == host_name() && if_nametoindex(host.c_str()) == 0) return false;
  return host.find('.') == std::string::npos || host.find(':') != std::string::npos ||
         inet_pton(AF_INET, host.c_str(), &parsed) == 1 || if_nametoindex(host.c_str()) != 0;
}

ZmqSettings parse_zmq(ConfigSection& section, const ConnectionParser& parser,
                      const std::vector<std::string>& sockets) {
  ZmqSettings settings{.socket = section.choice("socket", sockets), .bind = section.has("bind")};
  const std::optional<std::string> bind = section.text("bind");
  const std::optional<std::string> connect = section.text("connect");
  if (const std::optional<ConfigSection> keys = section.section("curve"))
    settings.curve = parse_curve(*keys, parser);
  section.finish();
  if (bind.has_value() == connect.has_value()) section.refuse("", "needs either bind or connect");
  settings.endpoint = bind ? *bind : *connect;
  const std::string key = bind ? "bind" : "connect";
  const std::string address = settings.endpoint.substr(std::min<std::size_t>(6, settings.endpoint.size()));
  if (settings.endpoint.starts_with("ipc://") && !address.empty()) {
    if (!address.starts_with('@')) settings.endpoint = "ipc://" + parser.paths().locate(address).string();
  } else if (!settings.endpoint.starts_with("tcp://") || !split_address(address)) {
    section.refuse(key, "must be like tcp://127.0.0.1:5560 or ipc://PATH");
  } else if (bind) {
    const std::string host = split_address(address)->host;
    if (host == "localhost") {
      settings.endpoint = "tcp://127.0.0.1" + address.substr(address.rfind(':'));
    } else if (!is_bindable(host)) {
      section.refuse(key, "needs an IP address, the name of a network interface or *, and not a host name");
    }
    if (!settings.curve) parser.require_local(section, key, host, R"("curve" keys)");
  }
  return settings;
}

}  // namespace

InputSettings parse_zmq_input(ConfigSection& section, ConnectionParser& parser) {
  const std::vector<std::string> topics = section.texts("topics");
  const std::optional<std::string> asset = section.text("asset");
  const ZmqSettings settings = parse_zmq(section, parser, {"pull", "sub"});
  if (settings.socket == "pull" && !topics.empty()) section.refuse("topics", "applies only to a sub socket");
  return {TransportSettings::of(settings), topics, asset,
          [=](const OpenOptions& options) { return open_zmq_input(settings, topics, options.on_refusal); }};
}

OutputSettings parse_zmq_output(ConfigSection& section, ConnectionParser& parser) {
  const ZmqSettings settings = parse_zmq(section, parser, {"pub"});
  return {TransportSettings::of(settings), "",
          [=](const OpenOptions& options) { return open_zmq_output(settings, options.on_refusal); }};
}

}  // namespace eigenwatch
