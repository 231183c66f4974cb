#include "transport/mqtt/mqtt_sessions.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "io/digest.h"
#include "io/log.h"

namespace eigenwatch {
namespace {

std::string broker_account(const MqttSettings& settings) {
  return settings.address() + " " + settings.login.username.value_or("");
}

// The topics of this account's sessions, by client id.
std::map<std::string, std::vector<std::string>> noted_sessions(const MqttSettings& settings) {
  std::map<std::string, std::vector<std::string>> sessions;
  std::error_code ignored;  // the folder may not exist yet, or be another user's during a check
  for (const auto& file : std::filesystem::directory_iterator(settings.session_folder, ignored)) {
    try {
      const Json session = parse_json(read_file(file.path()), file.path().string());
      if (session.at("broker") == broker_account(settings))
        session.at("topics").get_to(sessions[session.at("client_id").get<std::string>()]);
    } catch (const std::exception& error) {
      log_warning(fmt::format("Ignored the MQTT session in {}: {}", file.path().string(), error.what()));
    }
  }
  return sessions;
}

}  // namespace

std::string choose_session(const MqttSettings& settings, const std::vector<std::string>& topics,
                           const std::set<std::string>& taken) {
  const auto sessions = noted_sessions(settings);
  std::string chosen;
  double best = 0;
  for (const auto& [id, noted] : sessions) {
    double shared = 0;
    for (const std::string& topic : noted) shared += std::ranges::count(topics, topic) > 0 ? 1 : 0;
    const double overlap = shared / static_cast<double>(topics.size() + noted.size());
    if (overlap > best && !taken.contains(id)) std::tie(chosen, best) = std::pair(id, overlap);
  }
  if (!chosen.empty()) return chosen;
  for (chosen = settings.client_id; sessions.contains(chosen) || taken.contains(chosen);)
    chosen = "eigenwatch" + sha256(chosen).substr(0, 12);
  return chosen;
}

std::vector<std::string> noted_topics(const MqttSettings& settings) {
  return noted_sessions(settings)[settings.client_id];
}

void note_topics(const MqttSettings& settings, const std::vector<std::string>& topics) {
  if (settings.session_folder.empty()) return;
  const std::string name =
      sha256(broker_account(settings) + " " + settings.client_id).substr(0, 16) + ".json";
  try {
    make_private_folder(settings.session_folder);
    write_file_atomically(settings.session_folder / name, to_text({{"broker", broker_account(settings)},
                                                                   {"client_id", settings.client_id},
                                                                   {"topics", topics}}));
  } catch (const std::exception& error) {
    log_warning(fmt::format("{}: cannot note its subscriptions: {}", settings.address(), error.what()));
  }
}

}  // namespace eigenwatch
