#include "transport/notify/webhook_settings.h"

#include <algorithm>

#include "io/digest.h"
#include "transport/notify/webhook_outputs.h"

namespace eigenwatch {
namespace {

WebhookSettings parse_webhook(ConfigSection& section, const ConnectionParser& parser, bool is_alertmanager) {
  WebhookSettings settings{.is_alertmanager = is_alertmanager,
                           .token = parser.password(section, "token_file"),
                           .ca_file = parser.readable_file(section, "ca_file")};
  if (is_alertmanager) settings.hold = section.duration("hold").value_or(settings.hold);
  const std::optional<std::string> open = section.text("url");
  const std::optional<std::string> secret = parser.token(section, "url_file");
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

OutputSettings output_for(const WebhookSettings& settings) {
  return {TransportSettings::of(settings), "",
          [=](const OpenOptions&) { return open_webhook_output(settings); }};
}

}  // namespace

OutputSettings parse_webhook_output(ConfigSection& section, ConnectionParser& parser) {
  return output_for(parse_webhook(section, parser, false));
}

OutputSettings parse_alertmanager_output(ConfigSection& section, ConnectionParser& parser) {
  return output_for(parse_webhook(section, parser, true));
}

}  // namespace eigenwatch
