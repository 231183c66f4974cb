#include "cli/nats_arguments.h"

namespace eigenwatch::cli {

std::pair<NatsSettings, std::optional<Config>> cluster_settings_for(const std::string& endpoint,
                                                                    const Arguments& arguments) {
  const std::optional<std::string> server = nats_server_in(endpoint);
  if (!server)
    throw UsageError("a fleet's endpoint is like nats://host:4222; credentials come from --config");
  if (!arguments.flag("--config")) return {{{*server}}, std::nullopt};
  Config config = load_config(arguments.required("--config"), Secrets::kCheck);
  const NatsSettings* settings = config.cluster();
  for (const OutputSettings& output : config.outputs) {
    if (settings == nullptr) settings = output.transport.as<NatsSettings>();
  }
  // Its credentials go to no server that it does not name.
  if (settings == nullptr || std::ranges::count(settings->servers, *server) == 0)
    throw Error("{} has no nats input or output with the server {}", config.file.string(), *server);
  NatsSettings own = *settings;
  return {std::move(own), std::move(config)};
}

}  // namespace eigenwatch::cli
