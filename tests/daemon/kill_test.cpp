#include <csignal>
#include <random>
#include <zmq.hpp>

#include "core/tuning.h"
#include "io/timestamp.h"
#include "store/audit_verifier.h"
#include "store/checkpoint.h"
#include "tests/support/plant_fixture.h"

namespace eigenwatch::test {
namespace {

constexpr int kWatched = 4;
constexpr Index kCycle = 1500;  // rows, of which the first sensor reads high in the second half

// A gateway that never stops sending, to watched assets and to one that learns.
class Load {
 public:
  explicit Load(const std::string& endpoint)
      : thread_([this, endpoint](const std::stop_token& stop) { send(endpoint, stop); }) {}

  // Sends cycles with no fault, until the alerts have cleared, and ends.
  void finish() {
    is_ending_ = true;
    thread_.join();
  }

 private:
  void send(const std::string& endpoint, const std::stop_token& stop) {
    zmq::context_t context;
    zmq::socket_t socket(context, zmq::socket_type::push);
    socket.set(zmq::sockopt::reconnect_ivl, 5);
    socket.set(zmq::sockopt::sndhwm, 200);
    socket.set(zmq::sockopt::sndtimeo, 100);
    socket.set(zmq::sockopt::linger, 20000);
    socket.connect(endpoint);
    std::vector<Plant> plants;
    std::vector<MessageEncoder> encoders;
    for (int asset = 0; asset <= kWatched; ++asset) {
      plants.emplace_back(100 + asset);
      encoders.emplace_back(asset < kWatched ? fmt::format("pump-{}", asset) : "learner", plant_names());
    }
    const double bias = 3 * spread_of(0);
    std::optional<Index> repair;
    for (Index row = 0; row < repair.value_or(row) + kCycle + tuning::kLongestLinger; ++row) {
      if (is_ending_ && !repair) repair = (row / kCycle + 1) * kCycle;
      for (int asset = 0; asset <= kWatched; ++asset) {
        std::vector<double> values = plants[asset].next();
        if (asset < kWatched && row % kCycle >= kCycle / 2 && row < repair.value_or(row + 1))
          values[0] += bias;
        std::string message;
        encoders[asset].encode({time_of(row), 0, values}, message);
        while (!socket.send(zmq::buffer(message))) {
          if (stop.stop_requested()) return socket.set(zmq::sockopt::linger, 0);
        }
      }
      if (row % 8 == 0) std::this_thread::sleep_for(1ms);
    }
  }

  std::atomic<bool> is_ending_ = false;
  std::jthread thread_;
};

class Kills : public PlantFixture {
 protected:
  static Json config_for(const std::string& input, const std::string& output) {
    Json config = daemon_config({{"inputs", {zmq_link("pull", "bind", input)}},
                                 {"outputs", {zmq_link("pub", "connect", output)}},
                                 {"checkpoint_every", "150ms"},
                                 {"audit", {{"key_file", "audit.key"}, {"file_mb", 1}}}});
    const Json watched = config["assets"]["pump-1"];
    config["assets"] = {{"learner", {{"learn", {{"samples", 100'000'000}}}}}};
    for (int asset = 0; asset < kWatched; ++asset) config["assets"][fmt::format("pump-{}", asset)] = watched;
    return config;
  }

  static std::uint64_t rows_learnt() {
    const std::optional<Checkpoint> saved = load_checkpoint("state", "learner");
    return saved && saved->learning ? saved->learning->gathered.rows_read : 0;
  }

  // Each alert is raised once and cleared once, and a fault that was caught stays under that one alert.
  static std::size_t expect_sound_lives(const std::vector<Json>& events) {
    std::map<std::string, Index> raised_at;
    std::set<std::string> cleared;
    std::set<std::pair<std::string, Index>> faults_caught;
    for (const Json& event : events) {
      const std::string id = event["id"];
      const Index row = row_of(*parse_time(event["time"].get<std::string>()));
      const bool on_fault = row % kCycle >= kCycle / 2 && event["cause"] == "sensor" &&
                            event["suspects"][0]["sensor"] == "TI-101";
      EXPECT_EQ(event["event"] == "raised", raised_at.emplace(id, row).second) << event;
      EXPECT_FALSE(cleared.contains(id)) << event;
      EXPECT_THAT(event["summary"].get<std::string>(), testing::Not(HasSubstr("cannot be followed")));
      if (event["event"] == "cleared") cleared.insert(id);
      if (!on_fault || !(event["suspects"][0]["size"] > spread_of(0))) continue;
      EXPECT_NE(event["event"], "cleared") << event;
      const bool is_first =
          event["event"] != "raised" || faults_caught.emplace(event["asset"], row / kCycle).second;
      EXPECT_TRUE(is_first) << event;
    }
    EXPECT_EQ(cleared.size(), raised_at.size());
    return faults_caught.size();
  }
};

// EIGENWATCH_KILLS=200 gives the long form.
TEST_F(Kills, AtRandomMomentsUnderLoadLoseAndRepeatNothing) {
  const char* asked =
      std::getenv("EIGENWATCH_KILLS");  // NOLINT(concurrency-mt-unsafe): nothing sets variables
  const int kills = asked != nullptr ? std::stoi(asked) : 15;
  succeed("keygen secret audit.key");
  const AuditKeys keys{{read_file("audit.key").substr(0, 64)}};
  const auto subscription = open_zmq_input({"sub", true, "tcp://127.0.0.1:*"}, {});
  const std::string input = reserve_endpoint();
  const Json config = config_for(input, subscription->address());
  RunningDaemon(config).stop();

  std::vector<Json> published;
  const auto listen = [&] {
    subscription->receive(1'000'000, [&](const ReceivedMessage& delivery) {
      published.push_back(Json::parse(delivery.payload));
    });
  };
  Load load(input);
  std::mt19937 random(5);
  std::uint64_t learnt = 0;
  for (int kill = 0; kill < kills; ++kill) {
    const File log = create("daemon.log");
    ChildProcess daemon({EIGENWATCH_BINARY, "run", "--config", "eigenwatch.json"}, &log, &log);
    // Every fourth may die as it starts.
    if (kill % 4 != 3)
      eventually([] { return read_file("daemon.log").find("Watching") != std::string::npos; });
    for (auto left = random() % (kill % 4 == 3 ? 60 : 500); left-- > 0; listen())
      std::this_thread::sleep_for(1ms);
    daemon.signal(SIGKILL);
    ASSERT_EQ(daemon.wait(), 128 + SIGKILL) << read_file("daemon.log");
    ASSERT_EQ(error_of([&] { verify_audit("state", keys); }), "no error") << kill;
    ASSERT_GE(rows_learnt(), learnt);
    learnt = rows_learnt();
  }
  RunningDaemon daemon(config);
  load.finish();
  ASSERT_EQ(daemon.stop(), 0);
  listen();

  const std::vector<Json> events = audited_events();
  for (std::size_t i = 0; i < events.size(); ++i) ASSERT_EQ(events[i]["sequence"], i + 1);
  for (const Json& event : published) ASSERT_EQ(event, events.at(event["sequence"].get<std::size_t>() - 1));
  const std::size_t faults = expect_sound_lives(events);
  EXPECT_GE(faults, kWatched);
  EXPECT_GT(published.size(), 0);
  EXPECT_GT(learnt, 0);
  std::cout << fmt::format("{} kills, {} faults caught, {} events, {} of them heard, {} rows learnt\n", kills,
                           faults, events.size(), published.size(), learnt);
}

}  // namespace
}  // namespace eigenwatch::test
