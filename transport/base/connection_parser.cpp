#include "transport/base/connection_parser.h"

#include <arpa/inet.h>
#include <unistd.h>

#include <array>
#include <charconv>

#include "core/error.h"
#include "io/digest.h"
#include "io/settings/secret.h"

namespace eigenwatch {
namespace {

bool is_loopback(const std::string& host) {
  in_addr address{};
  if (inet_pton(AF_INET, host.c_str(), &address) == 1) return ntohl(address.s_addr) >> 24 == 127;
  return host == "localhost" || host == "lo" || host == "::1";
}

}  // namespace

std::optional<HostAndPort> split_address(std::string_view address) {
  const std::size_t colon = address.rfind(':');
  if (colon == std::string_view::npos || colon == 0) return std::nullopt;
  std::string_view host = address.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  const std::string_view digits = address.substr(colon + 1) == "*" ? "0" : address.substr(colon + 1);
  std::uint16_t port = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), port);
  if (error != std::errc() || end != digits.end()) return std::nullopt;
  return HostAndPort{std::string(host), port};
}

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

Login ConnectionParser::login(ConfigSection& section) const {
  Login result{.username = section.text("username"), .password = password(section, "password_file")};
  if (result.password && !result.username) section.refuse("password_file", "needs a username");
  std::optional<ConfigSection> tls = section.section("tls");
  if (!tls) return result;
  result.tls = true;
  result.ca_file = readable_file(*tls, "ca_file");
  result.cert_file = readable_file(*tls, "cert_file");
  result.key_file = readable_file(*tls, "key_file");
  tls->finish();
  if (result.cert_file.has_value() != result.key_file.has_value())
    tls->refuse("", "needs cert_file and key_file together");
  return result;
}

std::optional<std::string> ConnectionParser::password(ConfigSection& section, const std::string& key) const {
  return paths_.secret(section, key, [](const Path& path) { return read_secret(path, 0); });
}

std::optional<std::string> ConnectionParser::token(ConfigSection& section, const std::string& key) const {
  return paths_.secret(section, key, [](const Path& path) { return read_secret(path); });
}

std::optional<Path> ConnectionParser::readable_file(ConfigSection& section, const std::string& key) const {
  password(section, key);
  return paths_.path(section, key);
}

void ConnectionParser::require_local(const ConfigSection& section, const std::string& key,
                                     const std::string& host, std::string_view remedy) const {
  if (is_network_trusted_ || is_loopback(host)) return;
  section.refuse(key,
                 fmt::format("listens beyond this machine, where anyone could connect; give it {}, or if "
                             R"(the network is trusted, say "trusted_network": true)",
                             remedy));
}

std::string ConnectionParser::next_client_id(std::string_view role) {
  return "eigenwatch" +
         sha256(fmt::format("{} {} {} {}", host_name(), state_dir_.string(), role, clients_++)).substr(0, 12);
}

}  // namespace eigenwatch
