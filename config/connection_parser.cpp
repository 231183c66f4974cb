#include "config/connection_parser.h"

#include <arpa/inet.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>

#include "core/error.h"
#include "io/digest.h"
#include "io/settings/secret.h"
#include "io/user_text.h"

namespace eigenwatch {
namespace {

bool is_loopback(const std::string& host) {
  in_addr address{};
  if (inet_pton(AF_INET, host.c_str(), &address) == 1) return ntohl(address.s_addr) >> 24 == 127;
  return host == "localhost" || host == "lo" || host == "::1";
}

// Splits "host:port". A port of * or 0 asks for any free one.
std::optional<HttpSettings> split_address(std::string_view address) {
  const std::size_t colon = address.rfind(':');
  if (colon == std::string_view::npos || colon == 0) return std::nullopt;
  std::string_view host = address.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  const std::string_view digits = address.substr(colon + 1) == "*" ? "0" : address.substr(colon + 1);
  std::uint16_t port = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), port);
  if (error != std::errc() || end != digits.end()) return std::nullopt;
  return HttpSettings{std::string(host), port};
}

std::string read_password(const Path& path) { return read_secret(path, 0); }
std::string read_token(const Path& path) { return read_secret(path); }

}  // namespace

std::optional<std::string> nats_server_in(std::string_view text) {
  if (text.starts_with("nats://")) text.remove_prefix(7);
  std::string address(text);
  if (text.find(':') == std::string_view::npos || text.ends_with(']')) address += ":4222";
  const std::optional<HttpSettings> parts = split_address(address);
  if (!parts || parts->port == 0 || text.find_first_of("@/, ") != std::string_view::npos) return std::nullopt;
  return "nats://" + address;
}

std::string address_of(const Transport& transport) {
  if (const auto* zmq = std::get_if<ZmqSettings>(&transport)) return zmq->endpoint;
  if (const auto* hook = std::get_if<WebhookSettings>(&transport)) return hook->name;
  if (const auto* nats = std::get_if<NatsSettings>(&transport))
    return nats->servers.front() + '/' + nats->name;
  const auto& mqtt = std::get<MqttSettings>(transport);
  return fmt::format("mqtt{}://{}:{}", mqtt.tls ? "s" : "", mqtt.host, mqtt.port);
}

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

void ConnectionParser::require_protection(const ConfigSection& section, const std::string& key,
                                          const std::string& host, std::string_view remedy) const {
  if (trusted_ || is_loopback(host)) return;
  section.refuse(key,
                 fmt::format("listens beyond this machine, where anyone could connect; give it {}, or if "
                             R"(the network is trusted, say "trusted_network": true)",
                             remedy));
}

CurveSettings ConnectionParser::curve(ConfigSection section) const {
  const std::string own = section.required_text("secret_key_file");
  const std::vector<std::string> allowed = section.texts("allow");
  const std::optional<std::string> server = section.text("server_key_file");
  section.finish();
  if (allowed.empty() != server.has_value()) {
    section.refuse("", R"(needs either "allow", a list of the public key files of those who may connect, )"
                       R"(or "server_key_file")");
  }
  CurveSettings settings{paths_.secret(section, "secret_key_file", own, read_curve_key)};
  for (const std::string& name : allowed)
    settings.allowed.insert(paths_.secret(section, "allow", name, read_curve_key));
  if (server) settings.server_key = paths_.secret(section, "server_key_file", *server, read_curve_key);
  return settings;
}

ZmqSettings ConnectionParser::zmq(ConfigSection& section, const std::vector<std::string>& sockets) const {
  ZmqSettings settings{.socket = section.choice("socket", sockets), .bind = section.has("bind")};
  const std::optional<std::string> bind = section.text("bind");
  const std::optional<std::string> connect = section.text("connect");
  if (const std::optional<ConfigSection> keys = section.section("curve")) settings.curve = curve(*keys);
  section.finish();
  if (bind.has_value() == connect.has_value()) section.refuse("", "needs either bind or connect");
  settings.endpoint = bind ? *bind : *connect;
  const std::string key = bind ? "bind" : "connect";
  const std::string address = settings.endpoint.substr(std::min<std::size_t>(6, settings.endpoint.size()));
  if (settings.endpoint.starts_with("ipc://") && !address.empty()) {
    if (!address.starts_with('@')) settings.endpoint = "ipc://" + paths_.locate(address).string();
  } else if (!settings.endpoint.starts_with("tcp://") || !split_address(address)) {
    section.refuse(key, "must be like tcp://127.0.0.1:5560 or ipc://PATH");
  } else if (bind && !settings.curve) {
    require_protection(section, key, split_address(address)->host, R"("curve" keys)");
  }
  return settings;
}

void ConnectionParser::read_login(ConfigSection& section, auto& settings) const {
  settings.username = section.text("username");
  settings.password = paths_.secret(section, "password_file", read_password);
  if (settings.password && !settings.username) section.refuse("password_file", "needs a username");
  if (std::optional<ConfigSection> tls = section.section("tls")) {
    settings.tls = true;
    for (const auto& [key, file] : {std::pair{"ca_file", &settings.ca_file},
                                    {"cert_file", &settings.cert_file},
                                    {"key_file", &settings.key_file}}) {
      *file = paths_.path(*tls, key);
      paths_.secret(*tls, key, read_password);  // the library would not say which file it cannot read
    }
    tls->finish();
    if (settings.cert_file.has_value() != settings.key_file.has_value())
      tls->refuse("", "needs cert_file and key_file together");
  }
}

NatsSettings ConnectionParser::nats(ConfigSection& section) const {
  NatsSettings settings{.replicas = section.count("replicas", 1, 5),
                        .token = paths_.secret(section, "token_file", read_password),
                        .credentials_file = paths_.path(section, "credentials_file")};
  paths_.secret(section, "credentials_file", read_password);
  read_login(section, settings);
  settings.name = section.text("name").value_or(settings.name);
  settings.keep = section.duration("keep").value_or(settings.keep);
  const std::vector<std::string> servers = section.texts("servers");
  section.finish();
  for (const std::string& server : servers) settings.servers.push_back(nats_server_in(server).value_or(""));
  if (servers.empty() || std::ranges::count(settings.servers, "") > 0)
    section.refuse("servers", R"(must list the cluster's servers, like ["nats-1:4222"], with no password)");
  const auto is_plain = [](char c) { return is_letter(c) || is_digit(c) || c == '-' || c == '_'; };
  if (settings.name.empty() || settings.name.size() > 32 || !std::ranges::all_of(settings.name, is_plain))
    section.refuse("name", "must be 1 to 32 letters, digits, - and _");
  if (settings.keep < std::chrono::minutes(10)) section.refuse("keep", "must be 10m or longer");
  return settings;
}

MqttSettings ConnectionParser::mqtt(ConfigSection& section, std::string_view role) {
  MqttSettings settings{.host = section.required_text("host")};
  read_login(section, settings);
  settings.port = static_cast<int>(section.count("port", 1, 65535).value_or(settings.tls ? 8883 : 1883));
  settings.client_id = section.text("client_id").value_or(default_client_id(role));
  section.finish();
  return settings;
}

WebhookSettings ConnectionParser::hook(ConfigSection& section, bool is_alertmanager) const {
  WebhookSettings settings{.is_alertmanager = is_alertmanager,
                           .token = paths_.secret(section, "token_file", read_password),
                           .ca_file = paths_.path(section, "ca_file")};
  paths_.secret(section, "ca_file", read_password);
  if (is_alertmanager) settings.hold = section.duration("hold").value_or(settings.hold);
  const std::optional<std::string> open = section.text("url");
  const std::optional<std::string> secret = paths_.secret(section, "url_file", read_token);
  section.finish();
  if (open.has_value() == secret.has_value()) section.refuse("", "needs either url or url_file");
  const std::string url = open ? *open : *secret;
  if (url.empty()) return settings;  // secrets are not being read

  const std::size_t host = url.starts_with("http://") ? 7 : url.starts_with("https://") ? 8 : 0;
  const std::size_t path = std::min(url.find_first_of("/?#", host), url.size());
  settings.origin = url.substr(0, path);
  const std::string_view authority = std::string_view(url).substr(host, path - host);
  const bool has_port =
      authority.find(':', authority.starts_with('[') ? authority.find(']') : 0) != std::string_view::npos;
  if (host == 0 || authority.empty() || authority.find('@') != std::string_view::npos ||
      (has_port && !split_address(authority)) ||
      std::ranges::any_of(url, [](char c) { return c <= ' ' || c > '~'; })) {
    section.refuse(open ? "url" : "url_file",
                   "must be like https://host:port/path, with no password or space in it");
  }
  settings.path = url.substr(path, url.find('#', path) - path);
  if (is_alertmanager && settings.path.ends_with('/')) settings.path.pop_back();
  if (is_alertmanager && !settings.path.ends_with("/api/v2/alerts")) settings.path += "/api/v2/alerts";
  if (!settings.path.starts_with('/')) settings.path.insert(0, "/");
  // Many services put their secret in the path.
  settings.name = settings.origin + (is_alertmanager ? "" : "#" + sha256(settings.path).substr(0, 6));
  return settings;
}

// The same at each start, so that the broker keeps what arrives while the daemon is down.
std::string ConnectionParser::default_client_id(std::string_view role) {
  return "eigenwatch" +
         sha256(fmt::format("{} {} {} {}", host_name(), state_dir_.string(), role, clients_++)).substr(0, 12);
}

InputSettings ConnectionParser::input(ConfigSection& section) {
  const std::string type = section.choice("type", {"zmq", "mqtt", "nats"});
  if (type == "nats") return {nats(section)};
  InputSettings settings{.topics = section.texts("topics"), .asset = section.text("asset")};
  if (type == "zmq") {
    const ZmqSettings socket = zmq(section, {"pull", "sub"});
    if (socket.socket == "pull" && !settings.topics.empty())
      section.refuse("topics", "goes with a sub socket");
    settings.transport = socket;
  } else {
    settings.transport = mqtt(section, "in");
    if (settings.topics.empty())
      section.refuse("topics", R"(must list what to subscribe to, like ["plant/#"])");
  }
  return settings;
}

OutputSettings ConnectionParser::output(ConfigSection& section) {
  const std::string type = section.choice("type", {"zmq", "mqtt", "nats", "webhook", "alertmanager"});
  if (type == "nats") return {nats(section)};
  if (type == "zmq") return {zmq(section, {"pub"})};
  if (type != "mqtt") return {hook(section, type == "alertmanager")};
  const std::string prefix = section.text("topic").value_or("eigenwatch");
  if (prefix.find_first_of("+#") != std::string::npos) section.refuse("topic", "must have no wildcard");
  return {mqtt(section, "out"), prefix + "/"};
}

HttpSettings ConnectionParser::http(ConfigSection& section) const {
  std::optional<HttpSettings> settings = split_address(section.required_text("listen"));
  if (!settings) section.refuse("listen", "must be an address and a port, like 127.0.0.1:9560");
  settings->token = paths_.secret(section, "token_file", read_token);
  settings->names = section.texts("names");
  settings->names.insert(settings->names.end(), {"localhost", host_name(), settings->host});
  section.finish();
  if (!settings->token) require_protection(section, "listen", settings->host, R"(a "token_file")");
  return *settings;
}

}  // namespace eigenwatch
