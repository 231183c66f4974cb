#include "daemon/cluster/cluster_runtime.h"

#include "core/text.h"
#include "io/digest.h"

namespace eigenwatch {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kQueuedMessageBytes = 8 << 20;
constexpr std::size_t kAskedBytes = 32 << 20;  // by all feeds together
constexpr std::size_t kClusterWorkers = 6;
constexpr auto kRound = 200ms;
constexpr auto kHandoverTimeout = 15s;
constexpr auto kLongestHealthyJob = 20s;
constexpr auto kCutOffToAlert = 30s;

// The same at each start, so that a daemon gets its share back.
std::string daemon_name(const Config& config) {
  const std::string host = host_name();
  return nats_token(host.substr(0, host.find('.'))) + '-' +
         sha256(host + config.state_dir.string()).substr(0, 4);
}

}  // namespace

std::string readings_subject(const Config& config, const AssetSettings& asset) {
  return NatsNames{config.cluster()->name}.readings(nats_token(asset.feed));
}

ClusterRuntime::ClusterRuntime(const Config& config, Metrics& metrics, EventWriter& event_writer,
                               StorageWriter& storage_writer, TrainingExecutor& training_executor)
    : metrics_(metrics),
      event_writer_(event_writer),
      queue_("scoring", kQueuedMessageBytes, metrics),
      jobs_(SIZE_MAX),
      broker_(*config.cluster(),
              [this](NatsMessage message) {
                const std::size_t bytes = message.data.size() + sizeof(Work);
                queue_.push({std::move(message)}, bytes);
              }),
      membership_(broker_, daemon_name(config), config.cluster()->keep),
      cluster_store_(broker_, ModelStore(config.state_dir)),
      reader_(metrics),
      alert_index_at_start_(
          event_writer.event_log().with_index([](const AlertIndex& alert_index) { return alert_index; })),
      tools_{
          {broker_, throttle_, reader_, metrics, storage_writer, training_executor, name_in(membership_.id()),
           [this](std::string topic, std::string payload) {
             if (!members_.is_trusted(steady_now())) return;  // another daemon may be publishing them
             broker_.link.post(broker_.names.values(topic), payload);
             event_writer_.publish(std::move(topic), std::move(payload));
           }},
          {broker_, membership_, cluster_store_, event_writer, metrics, config.state_dir,
           alert_index_at_start_},
          [this](std::function<Continuation()> job) {
            jobs_.push([this, job = std::move(job)] { queue_.push({.task = job()}); });
          }} {}

ClusterRuntime::~ClusterRuntime() { close(); }

void ClusterRuntime::close() {
  broker_.close();
  jobs_.close();
  queue_.close();
}

// Whatever the last run held is now for the fleet to give.
void ClusterRuntime::release_previous_assets(const Config& config) {
  std::vector<std::string> names;
  for (const AssetSettings& asset : config.assets)
    names.insert(names.end(), {asset.name, readings_subject(config, asset)});
  event_writer_.close_orphans(names, {});
  for (const auto& [name, asset_alerts] : alert_index_at_start_.by_subject) {
    if (std::ranges::count(names, name) == 0) continue;
    event_writer_.record("left", {{"asset", name}, {"summary", "The daemon has started again."}});
    event_writer_.follow([this, gone = name](std::uint64_t) { metrics_.forget_asset(gone); });
  }
  event_writer_.await_written();
}

void ClusterRuntime::start(const Config& config, ModelCache& files) {
  release_previous_assets(config);
  for (const char* kind : {"taken", "taken_over", "handed_on", "lost"}) metrics_(CounterId::kMoves, {kind});
  log_info(fmt::format("This is {} of the fleet {}.", tools_.pipeline.daemon, broker_.names.name));
  while (workers_.size() < kClusterWorkers) {
    workers_.emplace_back([this](const std::stop_token& stop) {
      for (auto job = jobs_.pop(); job && !stop.stop_requested(); job = jobs_.pop()) (*job)();
    });
  }
  thread_ = std::jthread([this] { work(); });
  configure(config, files);
}

void ClusterRuntime::poll(const Wakeup& interrupt) {
  wait_for_any({interrupt.descriptor()}, 250ms);
  interrupt.reset();
}

void ClusterRuntime::connect(const Config& config) { broker_.link.reconfigure(*config.cluster()); }

void ClusterRuntime::configure(const Config& config, ModelCache& /*files*/) {
  std::map<std::string, FeedPlan> plans;
  for (const AssetSettings& asset : config.assets) {
    const std::string token = nats_token(asset.feed);
    plans.try_emplace(token, FeedPlan{token, readings_subject(config, asset), {}, config.checkpoint_every})
        .first->second.assets.push_back(asset);
  }
  run_in(queue_, [&] {
    std::string feeds = std::to_string(kClusterFormat);
    for (auto& [token, controller] : controllers_) controller.plan.reset();
    feed_of_.clear();
    for (auto& [token, plan] : plans) {
      feeds += ' ' + token;
      feed_of_[plan.subject] = token;
      for (const AssetSettings& asset : plan.assets) feed_of_[asset.name] = token;
      controllers_.try_emplace(token, tools_).first->second.plan =
          std::make_shared<FeedPlan>(std::move(plan));
    }
    assets_ = config.assets.size();
    assigned_among_.clear();
    membership_.set_feeds(sha256(feeds).substr(0, 8));
    members_.trusted_from = SteadyTime::max();
  });
}

void ClusterRuntime::follow_membership(SteadyTime now) {
  const MemberList before = std::exchange(members_, membership_.members());
  // The others may act on having missed this daemon for as long as their own rolls are out of date.
  const bool was_missed = before.absences > 0 && members_.is_trusted(now) && !before.is_trusted(last_round_);
  if (was_missed || before.absences != members_.absences) {
    for (auto& [token, controller] : controllers_) controller.request_verification();
  }
  if (!members_.is_trusted(now) || members_.peers == assigned_among_) return;
  assigned_among_ = members_.peers;
  for (auto& [token, controller] : controllers_) {
    const std::string due = members_.assigned_owner(token);
    controller.assigned_owner = name_in(due);
    controller.is_due = due == membership_.id();
  }
}

// No stream can be told of this, so it is an alert of this daemon alone.
void ClusterRuntime::check_broker(SteadyTime now) {
  if (!is_cut_off_) last_connected_ = now;
  if (!is_cut_off_ && broker_alert_)
    event_writer_.close(broker_.address, *std::exchange(broker_alert_, std::nullopt),
                        "JetStream answers again.");
  if (broker_alert_ || now - last_connected_ < kCutOffToAlert) return;
  broker_alert_ =
      event_writer_.raise({DaemonAlert::kUnheard}, broker_.address, wall_now() - (now - last_connected_),
                          fmt::format("{} watches nothing, as it cannot use JetStream: {}.",
                                      tools_.pipeline.daemon, broker_.last_problem()));
}

void ClusterRuntime::advance(FeedController& controller, SteadyTime now) {
  controller.advance(now, members_.is_trusted(now) && now < members_.readings_until, stop_by_.has_value());
  if (FeedPipeline* pipeline = controller.pipeline())
    pipeline->ask(now < members_.trusted_until ? kAskedBytes / (owned_feeds_ + 1) : 0,
                  members_.oldest_reading, now, heard_until_);
}

void ClusterRuntime::run_periodic_tasks(SteadyTime now) {
  follow_membership(now);
  std::erase_if(controllers_, [](const auto& entry) { return !entry.second.plan && entry.second.is_idle(); });
  std::size_t feeds = 0;
  std::size_t assets = 0;
  std::uint64_t backlog = 0;
  bool is_stuck = false;
  // Jobs are limited, so each round begins where the last one's ran out.
  auto turn = controllers_.upper_bound(last_served_);
  for (std::size_t left = controllers_.size(); left > 0; --left, ++turn) {
    if (turn == controllers_.end()) turn = controllers_.begin();
    FeedController& controller = turn->second;
    if (FeedPipeline* pipeline = controller.pipeline()) {
      pipeline->tick(heard_until_, members_.is_trusted(now) && now < members_.readings_until);
      ++feeds;
      assets += pipeline->assets().size();
      backlog += pipeline->backlog();
    }
    const std::size_t jobs = tools_.jobs;
    advance(controller, now);
    if (tools_.jobs > jobs) last_served_ = turn->first;
    is_stuck |= now - controller.busy_since().value_or(now) > kLongestHealthyJob;
  }
  owned_feeds_ = feeds;
  is_cut_off_ = is_stuck || now >= members_.trusted_until;
  check_broker(now);
  metrics_(GaugeId::kClusterDaemons, {broker_.names.name})
      .Set(is_cut_off_ ? 0 : static_cast<double>(members_.present.size()));
  metrics_(GaugeId::kClusterAssets, {broker_.names.name}).Set(static_cast<double>(assets_));
  metrics_(GaugeId::kClusterBacklog, {broker_.names.name}).Set(static_cast<double>(backlog));
  last_round_ = now;
  if (watchdog_.is_due(now)) watchdog_.notify(now, status_line(assets, event_writer_.event_log()));
}

void ClusterRuntime::take(std::vector<Work>& arrived, SteadyTime now) {
  std::set<FeedController*> touched;
  double readings = 0;
  for (const Work& work : arrived) {
    const auto controller =
        work.task ? controllers_.end() : controllers_.find(FeedConsumer::feed_of(work.message));
    if (work.task) work.task();
    if (controller == controllers_.end() || controller->second.pipeline() == nullptr) continue;
    readings += controller->second.pipeline()->take(work.message, now) ? 1 : 0;
    touched.insert(&controller->second);
  }
  for (FeedController* controller : touched) advance(*controller, steady_now());
  if (readings == 0) return;
  metrics_(CounterId::kMessages, {broker_.address}).Increment(readings);
  metrics_.latency().Observe(to_seconds(steady_now() - now));
}

void ClusterRuntime::work() {
  while (!queue_.finished()) {
    const SteadyTime before = steady_now();
    const bool keeps_up = queue_.fullness() < 0.5;
    std::vector<Work> arrived = queue_.pop_all(kRound);
    if (keeps_up) heard_until_ = before;
    take(arrived, steady_now());
    const SteadyTime now = steady_now();
    if (now - last_round_.load() >= kRound) run_periodic_tasks(now);
    const auto is_idle = [](const auto& entry) { return entry.second.is_idle(); };
    if (stop_by_ && (now > *stop_by_ || std::ranges::all_of(controllers_, is_idle))) close();
  }
}

void ClusterRuntime::finish() {
  run_in(queue_, [&] { stop_by_ = steady_now() + (is_cut_off_ ? 0s : kHandoverTimeout); });
  thread_.join();
  for (std::jthread& worker : workers_) worker.request_stop();
  workers_.clear();
  membership_.leave();
}

}  // namespace eigenwatch
