#include "daemon/service.h"

#include "core/text.h"
#include "core/version.h"
#include "daemon/fleet/fleet_watch.h"
#include "daemon/http/api.h"
#include "daemon/lone_watch.h"
#include "daemon/signals.h"

namespace eigenwatch {

using namespace std::chrono_literals;

Service::Setup::Setup(Config loaded) : config(std::move(loaded)) { files.load_all(config); }

Service::Service(Config config)
    : setup_(std::move(config)),
      state_(setup_.config.state_dir),
      keeper_(setup_.config, metrics_),
      herald_(setup_.config, metrics_),
      watch_(open_watch()),
      http_(setup_.config.http ? std::make_unique<HttpServer>(*setup_.config.http) : nullptr) {
  Json start{{"version", kVersion}, {"config", setup_.config.hash}};
  start.update(herald_.chronicle().findings());
  herald_.record("start", start);
  watch_->start(setup_.config, setup_.files);
  setup_.files = {};
  herald_.adopt(setup_.config);
  herald_.await_written();
  if (http_) http_->start(routes_to({metrics_, *watch_, herald_, keeper_}), state_.api_token());
}

std::unique_ptr<Watch> Service::open_watch() {
  if (setup_.config.fleet() != nullptr)
    return std::make_unique<FleetWatch>(setup_.config, metrics_, herald_, keeper_, workshop_);
  return std::make_unique<LoneWatch>(setup_.config, metrics_, herald_, keeper_, workshop_);
}

void Service::announce_endpoints() {
  const std::vector<std::string> outputs = herald_.addresses();
  log_info(fmt::format("Watching {} on {}.", count_of(setup_.config.assets.size(), "asset"),
                       list_of(watch_->addresses())));
  if (!outputs.empty()) log_info(fmt::format("Alerts go to {}.", list_of(outputs)));
  if (http_)
    log_info(fmt::format("The console is at {0}, and the metrics at {0}/metrics.", http_->address()));
  state_.set_endpoints({{"inputs", watch_->addresses()},
                        {"outputs", outputs},
                        {"http", http_ ? Json(http_->address()) : Json()}});
  notify_ready();
}

void Service::connect_http(const std::optional<HttpSettings>& settings) {
  if (http_ && settings && http_->retune(*settings)) return;
  if (!settings || (http_ && http_->address().ends_with(fmt::format(":{}", settings->port)))) http_.reset();
  if (!settings) return;
  http_ = std::make_unique<HttpServer>(*settings);
  http_->start(routes_to({metrics_, *watch_, herald_, keeper_}), state_.api_token());
}

// The inputs come last: no failure after them may undo what senders have been told.
void Service::connect(const Config& config) {
  connect_http(config.http);
  herald_.set_outputs(config.outputs);
  watch_->connect(config);
}

void Service::reload(std::future<Setup> loading) {
  bool is_rewiring = false;
  try {
    Setup next = loading.get();
    if (next.config.state_dir != setup_.config.state_dir)
      throw Error("state_dir cannot change without a restart");
    const auto fleet_of = [](const Config& config) {
      return config.fleet() != nullptr ? config.fleet()->name : "";
    };
    if (fleet_of(next.config) != fleet_of(setup_.config))
      throw Error("joining or leaving a fleet needs a restart");
    is_rewiring = true;
    connect(next.config);
    herald_.adopt(next.config);
    if (next.config.hash != setup_.config.hash)
      herald_.record("config", {{"config", next.config.hash}, {"previous", setup_.config.hash}});
    setup_.config = std::move(next.config);
    keeper_.configure(setup_.config);
    watch_->configure(setup_.config, next.files);
    log_info("Reloaded the config and the models.");
  } catch (const std::exception& error) {
    log_error(fmt::format("The new config is refused, and the old one stays: {}", error.what()));
    herald_.record("config_refused", {{"summary", error.what()}});
    if (is_rewiring)
      connect(setup_.config);  // if even that fails, the daemon ends, and systemd starts it again
    announce_endpoints();
    return metrics_(Count::kReloads, {"refused"}).Increment();
  }
  announce_endpoints();
  metrics_(Count::kReloads, {"applied"}).Increment();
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
    watch_->poll(signals);
    if (steady_now() < next_save) continue;
    next_save = steady_now() + 1s;
    state_.save();
  }
  stop();
}

void Service::stop() {
  notify_stopping();
  state_.withdraw_endpoints();
  watch_->finish();
  herald_.record("stop", Json::object());
  herald_.finish();
  keeper_.finish();
  if (const std::uint64_t lost = herald_.chronicle().unwritten(); lost > 0) {
    throw Error("stopped with the disk still failing, so {} lost; the last event was number {}",
                count_of(lost, "audit record") + (lost == 1 ? " is" : " are"),
                herald_.chronicle().sequence());
  }
  log_info("Stopped.");
}

}  // namespace eigenwatch
