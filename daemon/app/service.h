#pragma once

#include <future>
#include <memory>

#include "daemon/api/server.h"
#include "daemon/base/state_folder.h"
#include "daemon/pipeline/runtime.h"

namespace eigenwatch {

// Puts the daemon's parts together, and starts, reloads and stops them. It runs on the main thread.
class Service {
 public:
  // Throws an Error if it cannot start.
  Service(Config config, const Clock& clock);

  // Runs until a stop is requested. All that was accepted has then been scored and written.
  void run(const Wakeup& signals);

 private:
  // A config with its models, which take a while to load.
  struct LoadedConfig {
    Config config;
    ModelCache cache;
    OpenedModels opened;

    explicit LoadedConfig(Config parsed);
  };

  [[nodiscard]] std::unique_ptr<Runtime> open_runtime();
  void start_http();
  void announce_endpoints();
  std::future<LoadedConfig> begin_reload();
  void finish_reload(std::future<LoadedConfig> loading);
  std::optional<LoadedConfig> try_connect(std::future<LoadedConfig> loading);
  void connect(const Config& config);
  void connect_http(const std::optional<HttpSettings>& settings);
  void stop();

  LoadedConfig loaded_;
  StateFolder state_;
  Metrics metrics_;
  StorageWriter storage_;
  EventWriter event_writer_;
  TrainingExecutor training_;
  SharedServices services_;
  std::unique_ptr<Runtime> runtime_;
  std::unique_ptr<HttpServer> http_;  // last, as it calls the others
};

}  // namespace eigenwatch
