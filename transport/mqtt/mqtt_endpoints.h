#pragma once

#include <memory>
#include <vector>

#include "transport/base/endpoint.h"
#include "transport/mqtt/mqtt_settings.h"

// Each keeps trying its broker, from the start and after any loss. They throw an Error only for settings
// that can never work.
namespace eigenwatch {

// A `persistent` session has the broker keep what arrives while the daemon is away.
std::unique_ptr<Input> open_mqtt_input(const MqttSettings& settings, const std::vector<std::string>& topics,
                                       bool persistent);

std::unique_ptr<ReliableOutput> open_mqtt_output(const MqttSettings& settings,
                                                 const std::string& topic_prefix = "");

}  // namespace eigenwatch
