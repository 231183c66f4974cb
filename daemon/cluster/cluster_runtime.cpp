#include "daemon/cluster/cluster_runtime.h"

#include "io/digest.h"

namespace eigenwatch {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kQueuedMessageBytes = 8 << 20;
constexpr std::size_t kClusterWorkers = 6;
constexpr auto kRound = 200ms;
constexpr auto kHandoverTimeout = 15s;
constexpr auto kActionTimeout = 8s;
constexpr auto kCutOffToAlert = 30s;

// The same at each start, so that a daemon is assigned the same feeds again.
std::string daemon_name(const Config& config) {
  const std::string host = host_name();
  return nats_token(host.substr(0, host.find('.'))) + '-' +
         sha256(host + config.state_dir.string()).substr(0, 4);
}

}  // namespace

ClusterRuntime::ClusterRuntime(const Config& config, const SharedServices& services)
    : services_(services),
      thread_(services, kQueuedMessageBytes),
      broker_(*config.cluster(),
              [this](NatsMessage message) {
                const std::size_t bytes = message.data.size() + sizeof message;
                thread_.submit(std::move(message), bytes);
              }),
      membership_(broker_, daemon_name(config), config.cluster()->keep),
      cluster_store_(broker_, ModelStore(config.state_dir)),
      alerts_at_start_(services.event_writer.event_log().index_copy()),
      context_{
          .pipeline = {services,
                       broker_,
                       name_in(membership_.id()),
                       [this](std::string topic, std::string payload) {
                         if (!feeds_.is_member()) return;  // another daemon may be publishing them
                         broker_.client.post(broker_.names.values(topic), payload);
                         services_.event_writer.publish(std::move(topic), std::move(payload));
                       },
                       {services.metrics, services.clock},
                       std::make_unique<InputDecoder>(config.inputs.front().mapping, services.clock)},
          .committer = {services, broker_, membership_, cluster_store_, config.state_dir, alerts_at_start_},
          .run_job =
              [this](std::function<Continuation()> job) {
                workers_.post([this, job = std::move(job)] { thread_.post(job()); });
              }},
      feeds_(context_, membership_),
      last_connected_(services.clock.steady()),
      workers_("broker", SIZE_MAX, services.metrics, kClusterWorkers) {}

ClusterRuntime::~ClusterRuntime() {
  close();
  thread_.join();
}

void ClusterRuntime::close() {
  broker_.close();
  thread_.close();
}

// The cluster decides anew who gets the assets that the last run owned.
void ClusterRuntime::release_previous_assets(const Config& config) {
  EventWriter& writer = services_.event_writer;
  std::vector<std::string> names;
  for (const AssetSettings& asset : config.assets)
    names.insert(names.end(), {asset.name, readings_subject(config, asset)});
  writer.clear_all_except(names, {});
  for (const auto& [name, alerts] : alerts_at_start_.assets) {
    if (std::ranges::count(names, name) == 0) continue;
    writer.record("left", {{"asset", name}, {"summary", "The daemon has started again."}});
    writer.run_after_written([this, gone = name](std::uint64_t) { services_.metrics.forget_asset(gone); });
  }
  writer.await_written();
}

void ClusterRuntime::start(const Config& config, ModelCache& cache) {
  release_previous_assets(config);
  for (const char* kind : {"taken", "taken_over", "handed_on", "lost"})
    services_.metrics(CounterId::kMoves, {kind});
  log_info(fmt::format("This is {} of the fleet {}.", context_.pipeline.daemon, broker_.names.name));
  thread_.start({[this](const NatsMessage& message) { feeds_.take(message); },
                 [this] { feeds_.end_messages(thread_.caught_up_until()); }, [this] { end_turn(); }});
  configure(config, cache, {});
}

void ClusterRuntime::poll(const Wakeup& interrupt) {
  wait_for_any({interrupt.descriptor()}, 250ms);
  interrupt.reset();
}

void ClusterRuntime::end_turn() {
  const SteadyTime now = services_.clock.steady();
  if (stop_by_ && (now > *stop_by_ || feeds_.is_idle())) return close();
  if (now - thread_.last_round() < kRound) return;
  const FeedCoordinator::Totals totals = feeds_.run_round(thread_.last_round(), thread_.caught_up_until());
  is_cut_off_ = totals.is_cut_off;
  check_broker(now);
  thread_.note_round(totals.owned_assets);
}

// This cannot go into the event stream, so it is an alert of this daemon alone.
void ClusterRuntime::check_broker(SteadyTime now) {
  EventWriter& writer = services_.event_writer;
  if (!is_cut_off_) last_connected_ = now;
  if (!is_cut_off_ && broker_alert_)
    writer.clear(broker_.address, *std::exchange(broker_alert_, std::nullopt), "JetStream answers again.");
  if (broker_alert_ || now - last_connected_ < kCutOffToAlert) return;
  broker_alert_ =
      writer.raise({DaemonAlert::kNoData}, broker_.address, services_.clock.wall() - (now - last_connected_),
                   fmt::format("{} watches nothing, as it cannot use JetStream: {}.",
                               context_.pipeline.daemon, broker_.last_problem()));
}

void ClusterRuntime::finish() {
  thread_.call([&] {
    feeds_.begin_stop();
    stop_by_ = services_.clock.steady() + (is_cut_off_ ? 0s : kHandoverTimeout);
  });
  thread_.join();
  workers_.cancel();
  membership_.leave();
}

void ClusterRuntime::connect(const Config& config) { broker_.client.reconfigure(*config.cluster()); }

// Each feed is handed over and claimed again, which opens its models.
void ClusterRuntime::configure(const Config& config, ModelCache& /*cache*/, OpenedModels /*opened*/) {
  thread_.call([&] {
    context_.pipeline.decoder =
        std::make_unique<InputDecoder>(config.inputs.front().mapping, services_.clock);
    feeds_.configure(config);
  });
}

void ClusterRuntime::visit(const std::function<void(const Assets&)>& read) {
  thread_.call([&] { read(feeds_.owned_assets()); });
}

void ClusterRuntime::commit_after(const std::string& name, const std::function<void(FeedPipeline&)>& change) {
  std::future<void> committed = thread_.call([&] {
    FeedController* controller = feeds_.controller_of(name);
    if (controller == nullptr || controller->pipeline() == nullptr)
      throw Error("{}", feeds_.explain_absence(name));
    if (is_cut_off_)
      throw Unavailable("nothing can be recorded, as JetStream cannot be used: {}", broker_.last_problem());
    change(*controller->pipeline());
    std::future<void> done = controller->pipeline()->await_commit();
    feeds_.advance(*controller);
    return done;
  });
  if (committed.wait_for(kActionTimeout) != std::future_status::ready)
    throw Unavailable(
        "JetStream has not stored the action yet; it counts only if it appears in the audit log");
  try {
    committed.get();
  } catch (const std::future_error&) {
    throw Unavailable("{} has just moved to another daemon; check there whether the action took effect",
                      name);
  }
}

std::string ClusterRuntime::act(Action action, const AssetOperation& operation) {
  std::string summary;
  commit_after(action.asset, [&](FeedPipeline& feed) { summary = feed.assets().act(action, operation); });
  return summary;
}

void ClusterRuntime::record_action(const Action& action, const std::string& summary) {
  if (thread_.call([&] { return feeds_.controller_of(action.asset) != nullptr; }))
    return commit_after(action.asset,
                        [&](FeedPipeline& feed) { feed.recorder().record_action(action, summary); });
  // The alert is this daemon's own, such as that on the broker.
  services_.event_writer.record_action(action, summary);
  services_.event_writer.await_written();
}

std::string ClusterRuntime::explain_absence(const std::string& asset) {
  return thread_.call([&] { return feeds_.explain_absence(asset); });
}

std::string ClusterRuntime::problem() const {
  if (thread_.is_stalled()) return "scoring has stalled";
  return is_cut_off_ ? "JetStream cannot be used: " + broker_.last_problem() : "";
}

std::optional<ClusterStatus> ClusterRuntime::cluster_status() {
  return thread_.call([&] { return feeds_.status(); });
}

void ClusterRuntime::update_metrics() const {
  thread_.update_metrics();
  workers_.update_metrics();
}

}  // namespace eigenwatch
