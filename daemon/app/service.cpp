#include "daemon/app/service.h"

#include "core/text.h"
#include "core/version.h"
#include "daemon/api/routes.h"
#include "daemon/base/signals.h"
#include "daemon/cluster/cluster_runtime.h"
#include "daemon/pipeline/standalone_runtime.h"

namespace eigenwatch {

using namespace std::chrono_literals;

Service::Setup::Setup(Config loaded) : config(std::move(loaded)) { load_all(config, files); }

Service::Service(Config config)
    : setup_(std::move(config)),
      state_(setup_.config.state_dir),
      storage_writer_(setup_.config, metrics_),
      event_writer_(setup_.config, metrics_),
      runtime_(open_runtime()),
      http_(setup_.config.http ? std::make_unique<HttpServer>(*setup_.config.http) : nullptr) {
  Json start{{"version", kVersion}, {"config", setup_.config.hash}};
  start.update(event_writer_.event_log().findings());
  event_writer_.record("start", start);
  runtime_->start(setup_.config, setup_.files);
  setup_.files = {};
  event_writer_.adopt(setup_.config);
  event_writer_.await_written();
  if (http_)
    http_->start(api_routes({metrics_, *runtime_, event_writer_, storage_writer_}), state_.api_token());
}

std::unique_ptr<Runtime> Service::open_runtime() {
  if (setup_.config.cluster() != nullptr)
    return std::make_unique<ClusterRuntime>(setup_.config, metrics_, event_writer_, storage_writer_,
                                            training_executor_);
  return std::make_unique<StandaloneRuntime>(setup_.config, metrics_, event_writer_, storage_writer_,
                                             training_executor_);
}

void Service::announce_endpoints() {
  const std::vector<std::string> outputs = event_writer_.addresses();
  log_info(fmt::format("Watching {} on {}.", count_of(setup_.config.assets.size(), "asset"),
                       list_of(runtime_->addresses())));
  if (!outputs.empty()) log_info(fmt::format("Alerts go to {}.", list_of(outputs)));
  if (http_)
    log_info(fmt::format("The console is at {0}, and the metrics at {0}/metrics.", http_->address()));
  state_.set_endpoints({{"inputs", runtime_->addresses()},
                        {"outputs", outputs},
                        {"http", http_ ? Json(http_->address()) : Json()}});
  notify_ready();
}

void Service::connect_http(const std::optional<HttpSettings>& settings) {
  if (http_ && settings && http_->reconfigure(*settings)) return;
  if (!settings || (http_ && http_->address().ends_with(fmt::format(":{}", settings->port)))) http_.reset();
  if (!settings) return;
  http_ = std::make_unique<HttpServer>(*settings);
  http_->start(api_routes({metrics_, *runtime_, event_writer_, storage_writer_}), state_.api_token());
}

// The inputs come last: no failure after them may undo what senders have been told.
void Service::connect(const Config& config) {
  connect_http(config.http);
  event_writer_.set_outputs(config.outputs);
  runtime_->connect(config);
}

void Service::reload(std::future<Setup> loading) {
  bool is_rewiring = false;
  try {
    Setup next = loading.get();
    if (next.config.state_dir != setup_.config.state_dir)
      throw Error("state_dir cannot change without a restart");
    const auto cluster_of = [](const Config& config) {
      return config.cluster() != nullptr ? config.cluster()->name : "";
    };
    if (cluster_of(next.config) != cluster_of(setup_.config))
      throw Error("joining or leaving a fleet needs a restart");
    is_rewiring = true;
    connect(next.config);
    event_writer_.adopt(next.config);
    if (next.config.hash != setup_.config.hash)
      event_writer_.record("config", {{"config", next.config.hash}, {"previous", setup_.config.hash}});
    setup_.config = std::move(next.config);
    storage_writer_.configure(setup_.config);
    runtime_->configure(setup_.config, next.files);
    log_info("Reloaded the config and the models.");
  } catch (const std::exception& error) {
    log_error(fmt::format("The new config is refused, and the old one stays: {}", error.what()));
    event_writer_.record("config_refused", {{"summary", error.what()}});
    if (is_rewiring)
      connect(setup_.config);  // if even that fails, the daemon ends, and systemd starts it again
    announce_endpoints();
    return metrics_(CounterId::kReloads, {"refused"}).Increment();
  }
  announce_endpoints();
  metrics_(CounterId::kReloads, {"applied"}).Increment();
}

void Service::run(const Wakeup& signals) {
  announce_endpoints();
  std::future<Setup> loading;
  for (SteadyTime next_save; !is_stop_requested();) {
    // Models are loaded aside, so that messages are taken meanwhile.
    if (!loading.valid() && take_reload_request()) {
      notify_reloading();
      loading =
          std::async(std::launch::async, [file = setup_.config.file] { return Setup(load_config(file)); });
    }
    if (is_ready(loading)) reload(std::exchange(loading, {}));
    runtime_->poll(signals);
    if (steady_now() < next_save) continue;
    next_save = steady_now() + 1s;
    state_.save();
  }
  stop();
}

void Service::stop() {
  notify_stopping();
  state_.withdraw_endpoints();
  runtime_->finish();
  event_writer_.record("stop", Json::object());
  event_writer_.finish();
  storage_writer_.finish();
  if (const std::uint64_t lost = event_writer_.event_log().unwritten(); lost > 0) {
    throw Error("stopped with the disk still failing, so {} lost; the last event was number {}",
                count_of(lost, "audit record") + (lost == 1 ? " is" : " are"),
                event_writer_.event_log().sequence());
  }
  log_info("Stopped.");
}

}  // namespace eigenwatch
