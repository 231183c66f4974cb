#include "transport/nats/nats_settings.h"

#include <algorithm>

#include "io/user_text.h"
#include "transport/nats/nats_endpoints.h"

namespace eigenwatch {
namespace {

NatsSettings parse_nats(ConfigSection& section, const ConnectionParser& parser) {
  NatsSettings settings{.replicas = section.count("replicas", 1, 5),
                        .login = parser.login(section),
                        .token = parser.password(section, "token_file"),
                        .credentials_file = parser.readable_file(section, "credentials_file")};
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

}  // namespace

std::optional<std::string> nats_server_in(std::string_view text) {
  if (text.starts_with("nats://")) text.remove_prefix(7);
  std::string address(text);
  if (text.find(':') == std::string_view::npos || text.ends_with(']')) address += ":4222";
  const std::optional<HostAndPort> parts = split_address(address);
  if (!parts || parts->port == 0 || text.find_first_of("@/, ") != std::string_view::npos) return std::nullopt;
  return "nats://" + address;
}

InputSettings parse_nats_input(ConfigSection& section, ConnectionParser& parser) {
  const NatsSettings settings = parse_nats(section, parser);
  return {.transport = TransportSettings::of(settings),
          .open = [=](const OpenOptions&) { return open_nats_listener(settings); }};
}

OutputSettings parse_nats_output(ConfigSection& section, ConnectionParser& parser) {
  const NatsSettings settings = parse_nats(section, parser);
  return {TransportSettings::of(settings), "",
          [=](const OpenOptions&) { return open_nats_output(settings); }};
}

}  // namespace eigenwatch
