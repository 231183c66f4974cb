#include "tests/support/plant_fixture.h"

namespace eigenwatch::test {
namespace {

using Reload = PlantFixture;

TEST_F(Reload, UnderLoadLosesNoMessageAndChangesNoEvent) {
  RunningDaemon daemon;
  const std::vector<std::string> messages = to_messages(troubled());
  std::atomic<std::size_t> allowed = 0;
  const std::jthread gateway([&, input = daemon.input()] {
    ZmqSender sender({"push", false, input}, 20s);
    for (std::size_t i = 0; i < messages.size(); ++i) {
      eventually([&] { return i < allowed; });
      sender.send("", messages[i]);
      std::this_thread::sleep_for(1ms);
    }
    sender.finish();
  });
  for (int round = 0; round < 6; ++round) {
    // Each time the asset and its input move to other places in their lists.
    Json config =
        daemon_config({{"record", round % 2 == 0}, {"assets", {{"pump-1", {{"max_age", 3600 + round}}}}}});
    if (round % 2 == 0) {
      config["assets"] = {{fmt::format("fan-{}", round), {{"learn", true}}},
                          {"pump-1", config["assets"]["pump-1"]}};
      config["inputs"].insert(config["inputs"].begin(), zmq_link("pull", "bind", reserve_endpoint()));
    }
    allowed += 200;
    EXPECT_TRUE(daemon.reload(config));
  }
  EXPECT_TRUE(daemon.reaches(1200) && daemon.publishes(replayed("troubled.csv").size()));
  EXPECT_EQ(daemon.published(), replayed("troubled.csv"));
  EXPECT_TRUE(eventually([&] { return daemon.get("/metrics").second.find("fan-") == std::string::npos; }));
  const std::vector<Json> changes = audit_records("config");
  ASSERT_EQ(changes.size(), 6);
  EXPECT_EQ(changes[0]["previous"], audit_records("start")[0]["config"]);
}

TEST_F(Reload, ABadConfigIsRefusedAndTheOldOneStays) {
  RunningDaemon daemon;
  const std::string input = daemon.input();
  feed(daemon, 0, 250);
  const auto taken = open_zmq_input({"pull", true, "tcp://127.0.0.1:*"}, {});
  for (const Json& change : std::vector<Json>{{{"assets", {{"pump-1", {{"silence", "soon"}}}}}},
                                              {{"assets", {{"fan", {{"model", "absent.json"}}}}}},
                                              {{"state_dir", "elsewhere"}},
                                              {{"inputs", {zmq_link("pull", "bind", taken->address())}}},
                                              {{"outputs", {zmq_link("pub", "bind", taken->address())}}},
                                              {{"http", {{"listen", taken->address().substr(6)}}}}}) {
    EXPECT_FALSE(daemon.reload(daemon_config(change))) << change;
    EXPECT_EQ(daemon.input(), input);
  }
  succeed("keygen secret other.key");
  EXPECT_FALSE(daemon.reload(daemon_config(
      {{"audit", {{"key_file", "other.key"}}}, {"inputs", {zmq_link("pull", "bind", taken->address())}}})));
  feed(daemon, 250, 1200);
  EXPECT_THAT(succeed("audit verify state"), testing::Not(HasSubstr("signatures")));
  EXPECT_TRUE(daemon.publishes(replayed("troubled.csv").size()));
  EXPECT_EQ(daemon.published(), replayed("troubled.csv"));
  ASSERT_EQ(audit_records("config_refused").size(), 7);
  EXPECT_THAT(audit_records("config_refused")[0]["summary"].get<std::string>(),
              HasSubstr("assets.pump-1.silence"));
}

TEST_F(Reload, MovesItsPortsAndAddsAndRemovesAssets) {
  RunningDaemon daemon;
  feed(daemon, 0, 250);
  const std::string input = reserve_endpoint();
  const std::string http = fmt::format("127.0.0.1:{}", reserve_port());
  ASSERT_TRUE(daemon.reload(
      daemon_config({{"inputs", {zmq_link("pull", "bind", input)}},
                     {"http", {{"listen", http}}},
                     {"assets", {{"pump-1", nullptr}, {"pump-2", {{"model", "pump-1.model.json"}}}}}})));
  EXPECT_EQ(daemon.input(), input);
  EXPECT_EQ(daemon.http(), "http://" + http);
  daemon.push(messages_between(troubled(), 0, 50, "pump-2"));
  EXPECT_TRUE(daemon.reaches(50, "pump-2"));
  EXPECT_TRUE(eventually([&] { return daemon.published().back()["summary"] == "It is no longer watched."; }));
  EXPECT_TRUE(eventually([&] { return daemon.get("/metrics").second.find("pump-1") == std::string::npos; }));
}

TEST_F(Reload, LearningGoesOnAndGivesWayToAModelFile) {
  RunningDaemon daemon(learning_config(1000));
  feed(daemon, 0, 50);
  ASSERT_TRUE(daemon.reload(learning_config(2000)));
  EXPECT_EQ(status(daemon)["learning"], (Json{{"samples", 50}, {"of", 2000}}));
  ASSERT_TRUE(daemon.reload(daemon_config()));
  feed(daemon, 50, 250);
  EXPECT_EQ(status(daemon)["alerts"].size(), 1);
  ASSERT_TRUE(daemon.reload(learning_config(100)));
  EXPECT_EQ(status(daemon)["alerts"].size(), 0);
  feed(daemon, 400, 500);
  EXPECT_TRUE(eventually([&] { return status(daemon)["provisional"] == true; }));
}

TEST_F(Reload, ADamagedFileLeavesTheModelInService) {
  RunningDaemon daemon;
  const Json before = status(daemon)["model"];
  std::filesystem::resize_file("pump-1.model.json", 500);
  EXPECT_TRUE(daemon.reload(daemon_config()));
  EXPECT_EQ(status(daemon)["model"], before);
  EXPECT_TRUE(eventually([] { return audit_records("model_refused").size() == 1; }));
}

}  // namespace
}  // namespace eigenwatch::test
