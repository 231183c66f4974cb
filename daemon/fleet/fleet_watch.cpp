#include "daemon/fleet/fleet_watch.h"

#include "core/text.h"
#include "io/digest.h"

namespace eigenwatch {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kQueuedMessageBytes = 8 << 20;
constexpr std::size_t kAskedBytes = 32 << 20;  // by all feeds together
constexpr std::size_t kFleetWorkers = 6;
constexpr auto kRound = 200ms;
constexpr auto kPatienceToHandOn = 15s;
constexpr auto kLongestSoundJob = 20s;
constexpr auto kCutOffToAlert = 30s;

// The same at each start, so that a daemon gets its share back.
std::string daemon_name(const Config& config) {
  const std::string host = host_name();
  return nats_token(host.substr(0, host.find('.'))) + '-' +
         sha256(host + config.state_dir.string()).substr(0, 4);
}

}  // namespace

std::string readings_subject(const Config& config, const AssetSettings& asset) {
  return NatsNames{config.fleet()->name}.readings(nats_token(asset.feed));
}

FleetWatch::FleetWatch(const Config& config, Metrics& metrics, Herald& herald, Keeper& keeper,
                       Workshop& workshop)
    : metrics_(metrics),
      herald_(herald),
      queue_("scoring", kQueuedMessageBytes, metrics),
      jobs_(SIZE_MAX),
      broker_(*config.fleet(),
              [this](NatsMessage message) {
                const std::size_t bytes = message.data.size() + sizeof(Work);
                queue_.push({std::move(message)}, bytes);
              }),
      roll_call_(broker_, daemon_name(config), config.fleet()->keep),
      depot_(broker_, ModelShelf(config.state_dir)),
      intake_(metrics),
      ledger_at_start_(herald.chronicle().consult([](const Ledger& ledger) { return ledger; })),
      tools_{{broker_, pace_, intake_, metrics, keeper, workshop, name_in(roll_call_.id()),
              [this](std::string topic, std::string payload) {
                if (!roll_.is_trusted(steady_now())) return;  // another daemon may be publishing them
                broker_.link.post(broker_.names.values(topic), payload);
                herald_.publish(std::move(topic), std::move(payload));
              }},
             {broker_, roll_call_, depot_, herald, metrics, config.state_dir, ledger_at_start_},
             [this](std::function<Sequel()> job) {
               jobs_.push([this, job = std::move(job)] { queue_.push({.errand = job()}); });
             }} {}

FleetWatch::~FleetWatch() { close(); }

void FleetWatch::close() {
  broker_.close();
  jobs_.close();
  queue_.close();
}

// Whatever the last run held is now for the fleet to give.
void FleetWatch::disown_past(const Config& config) {
  std::vector<std::string> names;
  for (const AssetSettings& asset : config.assets)
    names.insert(names.end(), {asset.name, readings_subject(config, asset)});
  herald_.close_orphans(names, {});
  for (const auto& [name, account] : ledger_at_start_.accounts) {
    if (std::ranges::count(names, name) == 0) continue;
    herald_.record("left", {{"asset", name}, {"summary", "The daemon has started again."}});
    herald_.follow([this, gone = name](std::uint64_t) { metrics_.forget_asset(gone); });
  }
  herald_.await_written();
}

void FleetWatch::start(const Config& config, ModelFiles& files) {
  disown_past(config);
  for (const char* kind : {"taken", "taken_over", "handed_on", "lost"}) metrics_(Count::kMoves, {kind});
  log_info(fmt::format("This is {} of the fleet {}.", tools_.holding.daemon, broker_.names.name));
  while (workers_.size() < kFleetWorkers) {
    workers_.emplace_back([this](const std::stop_token& stop) {
      for (auto job = jobs_.pop(); job && !stop.stop_requested(); job = jobs_.pop()) (*job)();
    });
  }
  thread_ = std::jthread([this] { work(); });
  configure(config, files);
}

void FleetWatch::poll(const Wakeup& interrupt) {
  wait_for_any({interrupt.descriptor()}, 250ms);
  interrupt.reset();
}

void FleetWatch::connect(const Config& config) { broker_.link.retune(*config.fleet()); }

void FleetWatch::configure(const Config& config, ModelFiles& /*files*/) {
  std::map<std::string, FeedPlan> plans;
  for (const AssetSettings& asset : config.assets) {
    const std::string token = nats_token(asset.feed);
    plans.try_emplace(token, FeedPlan{token, readings_subject(config, asset), {}, config.checkpoint_every})
        .first->second.assets.push_back(asset);
  }
  run_in(queue_, [&] {
    std::string feeds = std::to_string(kFleetFormat);
    for (auto& [token, share] : shares_) share.plan.reset();
    feed_of_.clear();
    for (auto& [token, plan] : plans) {
      feeds += ' ' + token;
      feed_of_[plan.subject] = token;
      for (const AssetSettings& asset : plan.assets) feed_of_[asset.name] = token;
      shares_.try_emplace(token, tools_).first->second.plan = std::make_shared<FeedPlan>(std::move(plan));
    }
    assets_ = config.assets.size();
    dealt_among_.clear();
    roll_call_.set_feeds(sha256(feeds).substr(0, 8));
    roll_.trusted_from = SteadyTime::max();
  });
}

void FleetWatch::follow_roll(SteadyTime now) {
  const Roll before = std::exchange(roll_, roll_call_.roll());
  // The others may act on having missed this daemon for as long as their own rolls are out of date.
  const bool was_missed = before.absences > 0 && roll_.is_trusted(now) && !before.is_trusted(last_round_);
  if (was_missed || before.absences != roll_.absences) {
    for (auto& [token, share] : shares_) share.doubt();
  }
  if (!roll_.is_trusted(now) || roll_.peers == dealt_among_) return;
  dealt_among_ = roll_.peers;
  for (auto& [token, share] : shares_) {
    const std::string due = roll_.due_holder(token);
    share.due_holder = name_in(due);
    share.is_due = due == roll_call_.id();
  }
}

// No stream can be told of this, so it is an alert of this daemon alone.
void FleetWatch::watch_broker(SteadyTime now) {
  if (!is_cut_off_) last_sound_ = now;
  if (!is_cut_off_ && broker_alert_)
    herald_.close(broker_.address, *std::exchange(broker_alert_, std::nullopt), "JetStream answers again.");
  if (broker_alert_ || now - last_sound_ < kCutOffToAlert) return;
  broker_alert_ = herald_.raise({Notice::kUnheard}, broker_.address, wall_now() - (now - last_sound_),
                                fmt::format("{} watches nothing, as it cannot use JetStream: {}.",
                                            tools_.holding.daemon, broker_.last_trouble()));
}

void FleetWatch::tend(Share& share, SteadyTime now) {
  share.tend(now, roll_.is_trusted(now) && now < roll_.readings_until, stop_by_.has_value());
  if (Holding* holding = share.holding())
    holding->ask(now < roll_.trusted_until ? kAskedBytes / (held_feeds_ + 1) : 0, roll_.oldest_reading, now,
                 heard_until_);
}

void FleetWatch::go_round(SteadyTime now) {
  follow_roll(now);
  std::erase_if(shares_, [](const auto& entry) { return !entry.second.plan && entry.second.is_idle(); });
  std::size_t feeds = 0;
  std::size_t assets = 0;
  std::uint64_t backlog = 0;
  bool is_stuck = false;
  // Jobs are limited, so each round begins where the last one's ran out.
  auto turn = shares_.upper_bound(last_served_);
  for (std::size_t left = shares_.size(); left > 0; --left, ++turn) {
    if (turn == shares_.end()) turn = shares_.begin();
    Share& share = turn->second;
    if (Holding* holding = share.holding()) {
      holding->attend(heard_until_, roll_.is_trusted(now) && now < roll_.readings_until);
      ++feeds;
      assets += holding->assets().size();
      backlog += holding->backlog();
    }
    const std::size_t jobs = tools_.jobs;
    tend(share, now);
    if (tools_.jobs > jobs) last_served_ = turn->first;
    is_stuck |= now - share.busy_since().value_or(now) > kLongestSoundJob;
  }
  held_feeds_ = feeds;
  is_cut_off_ = is_stuck || now >= roll_.trusted_until;
  watch_broker(now);
  metrics_(Level::kFleetDaemons, {broker_.names.name})
      .Set(is_cut_off_ ? 0 : static_cast<double>(roll_.present.size()));
  metrics_(Level::kFleetAssets, {broker_.names.name}).Set(static_cast<double>(assets_));
  metrics_(Level::kFleetBacklog, {broker_.names.name}).Set(static_cast<double>(backlog));
  last_round_ = now;
  if (heartbeat_.is_due(now)) heartbeat_.beat(now, status_line(assets, herald_.chronicle()));
}

void FleetWatch::take(std::vector<Work>& arrived, SteadyTime now) {
  std::set<Share*> touched;
  double readings = 0;
  for (const Work& work : arrived) {
    const auto share = work.errand ? shares_.end() : shares_.find(Tap::feed_of(work.message));
    if (work.errand) work.errand();
    if (share == shares_.end() || share->second.holding() == nullptr) continue;
    readings += share->second.holding()->take(work.message, now) ? 1 : 0;
    touched.insert(&share->second);
  }
  for (Share* share : touched) tend(*share, steady_now());
  if (readings == 0) return;
  metrics_(Count::kMessages, {broker_.address}).Increment(readings);
  metrics_.latency().Observe(to_seconds(steady_now() - now));
}

void FleetWatch::work() {
  while (!queue_.finished()) {
    const SteadyTime before = steady_now();
    const bool keeps_up = queue_.fullness() < 0.5;
    std::vector<Work> arrived = queue_.pop_all(kRound);
    if (keeps_up) heard_until_ = before;
    take(arrived, steady_now());
    const SteadyTime now = steady_now();
    if (now - last_round_.load() >= kRound) go_round(now);
    const auto is_idle = [](const auto& entry) { return entry.second.is_idle(); };
    if (stop_by_ && (now > *stop_by_ || std::ranges::all_of(shares_, is_idle))) close();
  }
}

void FleetWatch::finish() {
  run_in(queue_, [&] { stop_by_ = steady_now() + (is_cut_off_ ? 0s : kPatienceToHandOn); });
  thread_.join();
  for (std::jthread& worker : workers_) worker.request_stop();
  workers_.clear();
  roll_call_.leave();
}

}  // namespace eigenwatch
