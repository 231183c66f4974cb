#include <csignal>

#include "tests/support/nats_cluster.h"
#include "tests/support/plant_fixture.h"

namespace eigenwatch::test {
namespace {

constexpr Index kAssets = 100;
constexpr Index kRowsPerStep = 5;
constexpr Index kStepsPerAct = 40;
constexpr Index kActs = 6;
constexpr Index kRows = kActs * kStepsPerAct * kRowsPerStep;
constexpr auto kLongestTakeover = 15s;

std::string pump(Index number) { return fmt::format("pump-{}", number); }

// Faults begin and end throughout, so that each failure meets alerts in every stage.
Rows history_of(Index asset) {
  Rows rows = simulate(100 + asset, kRows);
  constexpr std::array kFaults{Fault::kBias, Fault::kDrift, Fault::kStuck, Fault::kMissing, Fault::kNoise};
  for (Index start = 20 + 4 * asset, count = asset; start < kRows; start += 420, ++count) {
    rows = with_fault(rows, {.sensor = static_cast<std::size_t>(count % 12),
                             .fault = kFaults[count % 5],
                             .size = 3,
                             .start = start,
                             .length = 220});
  }
  return rows;
}

// Publishes each act's rows at a steady pace, once that act has begun.
class Gateways {
 public:
  Gateways(const NatsSettings& broker, const std::vector<Rows>& histories) {
    for (Index gateway = 0; gateway < kGateways; ++gateway)
      threads_.emplace_back(
          [=, this, &histories](const std::stop_token& stop) { send(broker, histories, gateway, stop); });
  }

  // Returns once the next act is well under way.
  void begin_act() {
    const Index first = kStepsPerAct * acts_++;
    for (const SteadyTime end = steady_now() + 60s;
         steps_ < kGateways * (first + kStepsPerAct / 4) && steady_now() < end;)
      std::this_thread::sleep_for(10ms);
  }

  void finish() {
    for (std::jthread& thread : threads_) thread.join();
  }

 private:
  static constexpr Index kGateways = 4;

  void send(const NatsSettings& broker, const std::vector<Rows>& histories, Index gateway,
            const std::stop_token& stop) {
    NatsSender sender(broker, 60s);
    for (Index step = 0; step < kActs * kStepsPerAct && !stop.stop_requested();
         std::this_thread::sleep_for(50ms)) {
      if (step >= acts_ * kStepsPerAct) continue;
      for (Index asset = gateway; asset < kAssets; asset += kGateways) {
        const auto messages =
            messages_between(histories[asset], step * kRowsPerStep, (step + 1) * kRowsPerStep, pump(asset));
        sender.send(pump(asset), fmt::format("[{}]", fmt::join(messages, ",")));
      }
      ++step;
      ++steps_;
    }
  }

  std::atomic<Index> acts_ = 0;
  std::atomic<Index> steps_ = 0;
  std::vector<std::jthread> threads_;
};

class Failover : public PlantFixture {
 protected:
  Failover() {
    Json assets{{"pump-1", nullptr}};
    Rows all(kRows, 12 * kAssets);
    std::vector<std::string> columns;
    for (Index asset = 0; asset < kAssets; ++asset) {
      assets[pump(asset)] = {{"model", "../pump-1.model.json"}, {"silence", "1h"}};
      all.middleCols(12 * asset, 12) = histories_.emplace_back(history_of(asset));
      for (const std::string& sensor : plant_names()) columns.push_back(pump(asset) + '.' + sensor);
    }
    write("all.csv", to_csv(all, columns));
    config_ = daemon_config({{"inputs", cluster_.link()}, {"outputs", nullptr}, {"assets", assets}});
  }

  RunningDaemon& join(const std::string& name) {
    return daemons_.try_emplace(name, config_, std::vector<std::string>(), name).first->second;
  }

  // Until these hold every asset once, and each has some. Returns how long that was after `since`.
  Duration await_owners(const std::vector<std::string>& names, SteadyTime since = steady_now()) {
    for (; steady_now() < since + 60s; std::this_thread::sleep_for(100ms)) {
      std::multiset<std::string> held;
      bool all_work = true;
      for (const std::string& name : names) {
        const Json report = daemons_.at(name).api("assets");
        all_work &= !report["assets"].empty() && report["trouble"].is_null() &&
                    report["fleet"]["daemons"].size() == names.size();
        for (const Json& asset : report["assets"]) held.insert(asset["asset"]);
      }
      if (all_work && held.size() == kAssets && std::ranges::adjacent_find(held) == held.end()) break;
    }
    return steady_now() - since;
  }

  void await_scoring(const std::vector<std::string>& names, Index row) {
    EXPECT_TRUE(eventually([&] {
      std::this_thread::sleep_for(100ms);
      Index reached = 0;
      for (const std::string& name : names) {
        const Json report = daemons_.at(name).api("assets");
        for (const Json& asset : report["assets"])
          reached += asset["last_sample"] >= Json(format_time(time_of(row))) ? 1 : 0;
      }
      return reached == kAssets;
    }));
  }

  void expect_takeover(const std::string& after, const std::vector<std::string>& names, SteadyTime since) {
    const Duration taken = await_owners(names, since);
    std::cout << "All assets were held " << format_duration(taken) << " after " << after << ".\n";
    EXPECT_LT(taken, kLongestTakeover) << after;
  }

  NatsCluster& cluster() { return cluster_; }
  [[nodiscard]] const std::vector<Rows>& histories() const { return histories_; }

 private:
  NatsCluster cluster_{3};
  std::vector<Rows> histories_;
  Json config_;
  std::map<std::string, RunningDaemon> daemons_;
};

TEST_F(Failover, TheEventStreamEqualsAReplayThroughAKillAPauseALostBrokerAndANewcomer) {
  RunningDaemon& first = join("a");
  RunningDaemon& second = join("b");
  RunningDaemon& third = join("c");
  const std::vector<Json> expected =
      json_lines(succeed("replay all.csv --config a/eigenwatch.json --alerts -"));
  ASSERT_GT(expected.size(), 4 * kAssets);
  ASSERT_LT(await_owners({"a", "b", "c"}), 60s) << first.log_text();
  Gateways gateways(cluster().settings(), histories());

  gateways.begin_act();
  gateways.begin_act();
  first.crash();
  expect_takeover("a daemon was killed", {"b", "c"}, steady_now());

  gateways.begin_act();
  second.signal(SIGSTOP);
  expect_takeover("a daemon was paused", {"c"}, steady_now());
  gateways.begin_act();
  second.signal(SIGCONT);
  expect_takeover("it resumed", {"b", "c"}, steady_now());
  EXPECT_GT(second.metric(R"(eigenwatch_feed_moves_total{kind="lost"})"), 0);

  gateways.begin_act();
  cluster().kill(cluster().busiest());
  const SteadyTime lost = steady_now();
  gateways.begin_act();
  await_scoring({"b", "c"}, (kActs - 1) * kStepsPerAct * kRowsPerStep);
  std::cout << "All assets were scored again " << format_duration(steady_now() - lost)
            << " after a broker was killed.\n";
  await_owners({"b", "c"});
  RunningDaemon& fourth = join("d");
  expect_takeover("a daemon was added", {"b", "c", "d"}, steady_now());
  gateways.finish();

  EXPECT_TRUE(eventually([&] { return cluster().events().size() >= expected.size(); }));
  for (RunningDaemon* daemon : {&second, &third, &fourth}) EXPECT_EQ(daemon->stop(), 0);
  std::map<std::string, std::vector<Json>> streamed = by_asset(cluster().events());
  EXPECT_EQ(cluster().events().size(), expected.size());
  for (const auto& [asset, events] : by_asset(expected)) ASSERT_EQ(streamed[asset], events) << asset;

  // No daemon has told its own outputs of anything that the fleet did not store.
  std::set<std::string> stored;
  for (const Json& record : cluster().records("alert"))
    stored.insert(to_text({record["id"], record["asset_sequence"], record["daemon"]}));
  for (const char* name : {"a", "b", "c", "d"}) {
    succeed(fmt::format("audit verify {}/state", name));
    for (const Json& record : audit_records("alert", name))
      EXPECT_TRUE(!record.contains("daemon") ||
                  stored.contains(to_text({record["id"], record["asset_sequence"], record["daemon"]})));
  }
}

}  // namespace
}  // namespace eigenwatch::test
