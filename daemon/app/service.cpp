#include "daemon/app/service.h"

#include "core/text.h"
#include "core/version.h"
#include "daemon/api/routes.h"
#include "daemon/base/signals.h"
#include "daemon/cluster/cluster_runtime.h"
#include "daemon/pipeline/standalone_runtime.h"

namespace eigenwatch {
namespace {

void require_reloadable(const Config& old, const Config& next) {
  const auto cluster_of = [](const Config& config) {
    return config.cluster() != nullptr ? config.cluster()->name : "";
  };
  if (next.state_dir != old.state_dir) throw Error("state_dir cannot change without a restart");
  if (cluster_of(next) != cluster_of(old)) throw Error("joining or leaving a fleet needs a restart");
}

}  // namespace

Service::LoadedConfig::LoadedConfig(Config parsed) : config(std::move(parsed)) { load_all(config, cache); }

Service::Service(Config config, const Clock& clock)
    : loaded_(std::move(config)),
      state_(loaded_.config.state_dir),
      storage_(loaded_.config, metrics_, clock),
      event_writer_(loaded_.config, metrics_, clock),
      training_(metrics_),
      services_{clock, metrics_, event_writer_, storage_, training_},
      runtime_(open_runtime()),
      http_(loaded_.config.http ? std::make_unique<HttpServer>(*loaded_.config.http) : nullptr) {
  Json start{{"version", kVersion}, {"config", loaded_.config.hash}};
  start.update(event_writer_.event_log().start_fields());
  event_writer_.record("start", start);
  runtime_->start(loaded_.config, loaded_.cache);
  loaded_.cache = {};
  event_writer_.adopt(loaded_.config);
  event_writer_.await_written();
}

std::unique_ptr<Runtime> Service::open_runtime() {
  if (loaded_.config.cluster() != nullptr) return std::make_unique<ClusterRuntime>(loaded_.config, services_);
  return std::make_unique<StandaloneRuntime>(loaded_.config, services_);
}

void Service::start_http() { http_->start(api_routes({services_, *runtime_, state_}), state_.api_token()); }

void Service::announce_endpoints() {
  const std::vector<std::string> outputs = event_writer_.addresses();
  log_info(fmt::format("Watching {} on {}.", count_of(loaded_.config.assets.size(), "asset"),
                       list_of(runtime_->addresses())));
  if (!outputs.empty()) log_info(fmt::format("Alerts go to {}.", list_of(outputs)));
  if (http_)
    log_info(fmt::format("The console is at {0}, and the metrics at {0}/metrics.", http_->address()));
  state_.set_endpoints({{"inputs", runtime_->addresses()},
                        {"outputs", outputs},
                        {"http", http_ ? Json(http_->address()) : Json()}});
  notify_ready();
}

void Service::run(const Wakeup& signals) {
  announce_endpoints();  // first: requests wait at the open port until the token and the endpoints are
                         // written
  if (http_) start_http();
  std::future<LoadedConfig> loading;
  for (SteadyTime next_save; !is_stop_requested();) {
    if (!loading.valid() && take_reload_request()) loading = begin_reload();
    if (is_ready(loading)) finish_reload(std::exchange(loading, {}));
    runtime_->poll(signals);
    if (services_.clock.steady() < next_save) continue;
    next_save = services_.clock.steady() + std::chrono::seconds(1);
    state_.save();
  }
  stop();
}

// Models are loaded on another thread, so that messages are taken meanwhile.
std::future<Service::LoadedConfig> Service::begin_reload() {
  notify_reloading();
  return std::async(std::launch::async, [this] {
    LoadedConfig next(load_config(loaded_.config.file));
    require_reloadable(loaded_.config, next.config);
    next.opened = runtime_->open_models(next.config, next.cache);
    return next;
  });
}

// A failure after try_connect() cannot be undone, and neither config would be in force. It ends the daemon,
// which systemd starts again.
void Service::finish_reload(std::future<LoadedConfig> loading) {
  std::optional<LoadedConfig> next = try_connect(std::move(loading));
  if (next) {
    event_writer_.adopt(next->config);
    if (next->config.hash != loaded_.config.hash)
      event_writer_.record("config", {{"config", next->config.hash}, {"previous", loaded_.config.hash}});
    loaded_.config = std::move(next->config);
    storage_.configure(loaded_.config);
    runtime_->configure(loaded_.config, next->cache, std::move(next->opened));
    log_info("Reloaded the config and the models.");
  }
  announce_endpoints();
  metrics_(CounterId::kReloads, {next ? "applied" : "refused"}).Increment();
}

// Does all of a reload that can be refused. Null if it is, with everything as it was.
std::optional<Service::LoadedConfig> Service::try_connect(std::future<LoadedConfig> loading) {
  std::optional<LoadedConfig> next;
  try {
    connect(next.emplace(loading.get()).config);
    return next;
  } catch (const std::exception& error) {
    if (next) connect(loaded_.config);
    log_error(fmt::format("The new config is refused, and the old one stays: {}", error.what()));
    event_writer_.record("config_refused", {{"summary", error.what()}});
    return std::nullopt;
  }
}

// The inputs come last: what senders have been promised must not be undone by a later failure.
void Service::connect(const Config& config) {
  connect_http(config.http);
  event_writer_.set_outputs(config.outputs);
  runtime_->connect(config);
}

void Service::connect_http(const std::optional<HttpSettings>& settings) {
  if (http_ && settings && http_->reconfigure(*settings)) return;
  if (!settings || (http_ && http_->address().ends_with(fmt::format(":{}", settings->port)))) http_.reset();
  if (!settings) return;
  http_ = std::make_unique<HttpServer>(*settings);
  start_http();
}

void Service::stop() {
  notify_stopping();
  state_.withdraw_endpoints();
  runtime_->finish();
  event_writer_.record("stop", Json::object());
  event_writer_.finish();
  storage_.finish();
  if (const std::uint64_t lost = event_writer_.event_log().unwritten_records(); lost > 0) {
    throw Error("stopped with the disk still failing, so {} lost; the last event was number {}",
                count_of(lost, "audit record") + (lost == 1 ? " is" : " are"),
                event_writer_.event_log().sequence());
  }
  if (const std::vector<std::string> assets = runtime_->assets_with_lost_models(); !assets.empty()) {
    throw Error("stopped without storing the model in service of {}; the next start uses the model before it",
                list_of(assets));
  }
  log_info("Stopped.");
}

}  // namespace eigenwatch
