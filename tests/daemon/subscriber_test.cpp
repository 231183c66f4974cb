#include <zmq.hpp>

#include "tests/support/plant_fixture.h"

namespace eigenwatch::test {
namespace {

using Subscriber = PlantFixture;

TEST_F(Subscriber, CatchesUpOverHttpFromAnyEventAndAcrossARestart) {
  {
    RunningDaemon daemon;
    feed(daemon, 0, 660);
    daemon.stop();
  }
  const RunningDaemon daemon;
  feed(daemon, 660, 1200);
  const std::vector<Json> all = replayed("troubled.csv");
  ASSERT_TRUE(eventually([&] { return daemon.api("events")["last"] == all.size(); }));
  for (std::size_t after = 0; after <= all.size(); ++after) {
    const auto first = all.begin() + static_cast<std::ptrdiff_t>(after);
    EXPECT_EQ(daemon.api(fmt::format("events?after={}&limit=3", after))["events"],
              Json(std::vector(first, first + std::min<std::ptrdiff_t>(3, all.end() - first))));
  }
  EXPECT_EQ(daemon.get("/api/events?after=-1").first, 400);
}

TEST_F(Subscriber, TailFetchesWhatItMissedAndRepeatsNothing) {
  const RunningDaemon daemon;
  feed(daemon, 0, 660);
  const std::vector<Json> all = replayed("troubled.csv");
  const File out = create("tail.jsonl");
  ChildProcess tail({EIGENWATCH_BINARY, "tail", daemon.output(), "--config", "eigenwatch.json", "--after",
                     "1", "--count", std::to_string(all.size() - 1)},
                    &out);
  feed(daemon, 660, 1200);
  ASSERT_TRUE(eventually([&] { return tail.has_ended(); }));
  EXPECT_EQ(json_lines(read_file("tail.jsonl")), std::vector(all.begin() + 1, all.end()));
}

TEST_F(Subscriber, OneThatNeverReadsHoldsUpNobodyAndIsCounted) {
  RunningDaemon daemon(daemon_config({{"assets", {{"pump-1", {{"publish_values", true}}}}}}));
  zmq::context_t context;
  zmq::socket_t sleeper(context, zmq::socket_type::sub);
  sleeper.set(zmq::sockopt::rcvhwm, 1);
  sleeper.set(zmq::sockopt::rcvbuf, 1024);
  sleeper.set(zmq::sockopt::subscribe, "");
  sleeper.connect(daemon.output());
  const std::string failures =
      fmt::format(R"(eigenwatch_publish_failures_total{{output="{}"}})", daemon.output());
  const Rows rows = simulate(4, 2000);
  Index sent = 0;
  for (; daemon.metric(failures) == 0 && sent < 200'000; sent += rows.rows()) {
    daemon.push(to_messages(rows, "pump-1", sent));
    ASSERT_TRUE(daemon.publishes(sent + rows.rows()));
  }
  EXPECT_GT(daemon.metric(failures), 0);
  EXPECT_TRUE(daemon.reaches(static_cast<double>(sent)));
}

}  // namespace
}  // namespace eigenwatch::test
