#include "cli/daemon_client.h"

#include <pwd.h>
#include <unistd.h>

#include <cstdlib>

#include "cli/terminal.h"
#include "config/config.h"
#include "daemon/api/client.h"
#include "io/user_text.h"

namespace eigenwatch::cli {
namespace {

constexpr const char* kServiceConfig = "/etc/eigenwatch/eigenwatch.json";

// NOLINTBEGIN(concurrency-mt-unsafe): these commands have one thread
std::string user_name() {
  if (const char* behind_sudo = std::getenv("SUDO_USER")) return behind_sudo;
  const passwd* user = getpwuid(getuid());
  return user != nullptr ? user->pw_name : std::to_string(getuid());
}
// NOLINTEND(concurrency-mt-unsafe)

Path state_of(const Arguments& arguments) {
  if (!arguments.flag("--config") && !std::filesystem::exists(kServiceConfig))
    throw UsageError(
        "give the running daemon's config file with --config, because the default, {}, does not exist",
        kServiceConfig);
  return load_state_dir(arguments.text("--config").value_or(kServiceConfig));
}

// The request key for an option: "ASSET" becomes "asset", and "--samples" becomes "samples".
std::string key_of(std::string name) {
  std::ranges::transform(name, name.begin(), to_lower);
  return name.substr(name.find_first_not_of('-'));
}

}  // namespace

Option config_option() {
  return {"--config", "FILE", "The running daemon's config file (default: /etc/eigenwatch/eigenwatch.json)"};
}

Json ask_daemon(const Arguments& arguments, const std::string& path,
                const std::map<std::string, std::string>& query) {
  return get_from_daemon(state_of(arguments), path, query);
}

Command action_command(ActionType type, std::string summary, const std::string& example,
                       std::vector<Option> own) {
  const std::string name(name_of(type));
  own.insert(own.end(), {{"--by", "NAME", "The name to record in the audit log (default: your user name)"},
                         {"--note", "TEXT", "A note to record in the audit log, such as the reason"}});
  const auto run = [name, own](const Arguments& arguments) {
    Json request{{"action", name}, {"by", user_name()}};
    for (const Option& option : own) {
      if (arguments.flag(option.name)) request[key_of(option.name)] = arguments.required(option.name);
    }
    if (request.contains("samples")) request["samples"] = *arguments.whole("--samples");
    print(printable(
        post_to_daemon(state_of(arguments), "/api/actions", request)["summary"].get<std::string>()));
  };
  own.push_back(config_option());
  return {name, std::move(summary), example, std::move(own), run};
}

std::string alert_line(const Json& alert) {
  const auto text = [&](const char* key) { return printable(alert[key].get<std::string>()); };
  const Json& review = alert["review"];
  return fmt::format(
      "{}  {}  {:12}  {}  {}{}", text("id"), text("raised"), text("condition"), text("asset"),
      text("summary"),
      review.contains("verdict") ? " [" + review["verdict"]["verdict"].get<std::string>() + "]" : "");
}

}  // namespace eigenwatch::cli
