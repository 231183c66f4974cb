#pragma once

#include <set>
#include <string>
#include <vector>

#include "transport/mqtt/mqtt_settings.h"

// A broker keeps a session's subscriptions, but cannot be asked for them. So each input notes its own in the
// state folder.
namespace eigenwatch {

// The client id of the noted session at this broker that shares most topics, and is not `taken`. Without one,
// it is the id in the settings, or a new one if that belongs to another session.
std::string choose_session(const MqttSettings& settings, const std::vector<std::string>& topics,
                           const std::set<std::string>& taken);

std::vector<std::string> noted_topics(const MqttSettings& settings);

// A failure is only logged.
void note_topics(const MqttSettings& settings, const std::vector<std::string>& topics);

}  // namespace eigenwatch
