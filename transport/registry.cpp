#include "transport/registry.h"

#include <algorithm>
#include <array>

#include "transport/mqtt/mqtt_settings.h"
#include "transport/nats/nats_settings.h"
#include "transport/notify/webhook_settings.h"
#include "transport/zmq/zmq_settings.h"

namespace eigenwatch {
namespace {

template <typename Settings>
struct Registration {
  const char* type;
  Settings (*parse)(ConfigSection&, ConnectionParser&);
};

constexpr auto kInputs = std::to_array<Registration<InputSettings>>({
    {"zmq", parse_zmq_input},
    {"mqtt", parse_mqtt_input},
    {"nats", parse_nats_input},
});

constexpr auto kOutputs = std::to_array<Registration<OutputSettings>>({
    {"zmq", parse_zmq_output},
    {"mqtt", parse_mqtt_output},
    {"nats", parse_nats_output},
    {"webhook", parse_webhook_output},
    {"alertmanager", parse_alertmanager_output},
});

auto parse_registered(const auto& registrations, ConfigSection& section, ConnectionParser& parser) {
  std::vector<std::string> types;
  for (const auto& registration : registrations) types.emplace_back(registration.type);
  const auto chosen = std::ranges::find(types, section.choice("type", types));
  return registrations[chosen - types.begin()].parse(section, parser);
}

}  // namespace

InputSettings parse_input(ConfigSection& section, ConnectionParser& parser) {
  return parse_registered(kInputs, section, parser);
}

OutputSettings parse_output(ConfigSection& section, ConnectionParser& parser) {
  return parse_registered(kOutputs, section, parser);
}

}  // namespace eigenwatch
