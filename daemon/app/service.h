#pragma once

#include <future>
#include <memory>

#include "daemon/api/server.h"
#include "daemon/base/state_folder.h"
#include "daemon/events/event_writer.h"
#include "daemon/pipeline/runtime.h"

namespace eigenwatch {

// The daemon's stages, joined. The thread that runs it receives the messages.
class Service {
 public:
  // Throws an Error if it cannot start.
  explicit Service(Config config);

  // Until a stop is asked for. All that was accepted has then been scored and written.
  void run(const Wakeup& signals);

 private:
  // A config with its models, which take a while to load.
  struct Setup {
    Config config;
    ModelCache files;

    explicit Setup(Config loaded);
  };

  [[nodiscard]] std::unique_ptr<Runtime> open_runtime();
  void announce_endpoints();
  void connect(const Config& config);
  void connect_http(const std::optional<HttpSettings>& settings);
  void reload(std::future<Setup> loading);
  void stop();

  Setup setup_;
  StateFolder state_;
  Metrics metrics_;
  StorageWriter storage_writer_;
  EventWriter event_writer_;
  TrainingExecutor training_executor_;
  std::unique_ptr<Runtime> runtime_;
  std::unique_ptr<HttpServer> http_;  // last, as it calls the others
};

}  // namespace eigenwatch
