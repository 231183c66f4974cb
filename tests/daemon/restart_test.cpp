#include "store/checkpoint.h"
#include "store/numbered_files.h"
#include "tests/support/plant_fixture.h"

namespace eigenwatch::test {
namespace {

class Restart : public PlantFixture {
 protected:
  static Json without_checkpoints() { return daemon_config({{"checkpoint_every", "1h"}}); }

  static bool is_checkpointed(const std::function<bool(const Checkpoint&)>& holds) {
    return eventually([&] {
      const std::optional<Checkpoint> saved = load_checkpoint("state", "pump-1");
      return saved && holds(*saved);
    });
  }

  // The raises and clears, without what depends on the samples that a crash took.
  static std::vector<std::string> outline(const std::vector<Json>& events) {
    std::vector<std::string> lines;
    for (const Json& event : events) {
      if (event["event"] != "updated") lines.push_back(to_text(event["event"]) + to_text(event["id"]));
    }
    return lines;
  }
};

TEST_F(Restart, StopsAtAnyPointChangeNoEvent) {
  const std::vector<Index> cuts{0, 130, 200, 305, 606, 650, 903, 950, 1200};
  for (std::size_t i = 1; i < cuts.size(); ++i) {
    RunningDaemon daemon(daemon_config({{"outputs", nullptr}}));
    daemon.push(messages_between(troubled(), cuts[i - 1], cuts[i]));
    ASSERT_EQ(daemon.stop(), 0);
  }
  EXPECT_EQ(audited_events(), replayed("troubled.csv"));
}

TEST_F(Restart, TheAuditLogAloneBringsBackEveryKindOfAlert) {
  const std::vector<Index> cuts{0, 250, 660, 950, 1200};
  for (std::size_t i = 1; i < cuts.size(); ++i) {
    RunningDaemon daemon(without_checkpoints());
    EXPECT_EQ(status(daemon)["alerts"].size(), i > 1 ? 1 : 0);
    feed(daemon, cuts[i - 1], cuts[i]);
    ASSERT_TRUE(eventually([&] { return status(daemon)["alerts"].size() == (cuts[i] < 1200 ? 1 : 0); }));
    daemon.crash();
  }
  EXPECT_EQ(outline(audited_events()), outline(replayed("troubled.csv")));
  EXPECT_EQ(audit_records("start").back()["after_crash"], true);
}

TEST_F(Restart, AFaintFaultDoesNotClearWhileTheAveragesRefill) {
  const Rows rows = with_fault(simulate(8, 1500), {.sensor = 0, .size = 0.2, .start = 50, .length = 1000});
  {
    RunningDaemon daemon(without_checkpoints());
    feed(daemon, rows, 0, 400);
    ASSERT_TRUE(daemon.publishes(1));
    ASSERT_LT(daemon.published()[0]["score"], 1.5);
    daemon.crash();
  }
  RunningDaemon daemon;
  feed(daemon, rows, 700, 1500);
  daemon.stop();
  const std::vector<Json> events = audited_events();
  ASSERT_EQ(outline(events).size(), 2);
  EXPECT_GT(events.back()["time"], format_time(time_of(1050)));
}

TEST_F(Restart, ASenderThatStartsOverRepeatsNoAlert) {
  {
    RunningDaemon daemon(without_checkpoints());
    feed(daemon, 0, 660);
    ASSERT_TRUE(
        eventually([&] { return audited_events().size() > 2 && status(daemon)["alerts"].size() == 1; }));
    daemon.crash();
  }
  RunningDaemon daemon;
  daemon.push(to_messages(troubled()));
  daemon.stop();
  EXPECT_EQ(outline(audited_events()), outline(replayed("troubled.csv")));
}

TEST_F(Restart, LearningGoesOnFromItsCheckpoint) {
  const Rows rows = simulate(2, 800);
  for (const auto& [from, to] : {std::pair<Index, Index>{0, 10}, {10, 600}}) {
    RunningDaemon daemon(learning_config(800));
    daemon.push(messages_between(rows, from, to));
    ASSERT_TRUE(is_checkpointed([to = to](const Checkpoint& saved) {
      return std::ssize(saved.learning->deferred) + static_cast<Index>(saved.learning->gathered.rows_read) ==
             to;
    }));
    daemon.crash();
  }
  const RunningDaemon daemon(learning_config(800));
  EXPECT_EQ(status(daemon)["learning"]["samples"], 600);
  feed(daemon, rows, 600, 800);
  ASSERT_TRUE(eventually([&] { return status(daemon)["model"].is_string(); }));
  const Json model = Json::parse(
      succeed("inspect --json state/models/" + status(daemon)["model"].get<std::string>() + ".model.json"));
  EXPECT_NEAR(model["sensors"][0]["mean"], rows.col(0).mean(), 1e-9);
}

TEST_F(Restart, AnAcceptedNormalAndItsCandidateOutliveCrashes) {
  const Rows high = simulate(3, 600, [](Plant& plant, Index) { plant.set_load(12); });
  {
    RunningDaemon daemon(without_checkpoints());
    ask("asset accept pump-1");
    daemon.crash();
  }
  {
    RunningDaemon daemon(daemon_config({{"checkpoint_every", "50ms"}}));
    feed(daemon, high, 0, 600);
    ASSERT_TRUE(is_checkpointed([](const Checkpoint& saved) { return saved.adapting.accepted; }));
    daemon.crash();
  }
  const RunningDaemon daemon;
  EXPECT_THAT(ask("asset promote pump-1"), HasSubstr("is in service"));
}

TEST_F(Restart, SilenceIsToldOnceAndClearsWithData) {
  const Json config = daemon_config({{"assets", {{"pump-1", {{"silence", "500ms"}}}}}});
  for (int run = 0; run < 2; ++run) {
    RunningDaemon daemon(config);
    ASSERT_TRUE(eventually([&] { return status(daemon)["alerts"].size() == 1; }));
    daemon.crash();
  }
  RunningDaemon daemon;
  feed(daemon, 0, 1);
  daemon.stop();
  const std::vector<Json> events = audited_events();
  ASSERT_EQ(events.size(), 2);
  EXPECT_EQ(events[1]["event"], "cleared");
  EXPECT_EQ(events[1]["id"], events[0]["id"]);
}

TEST_F(Restart, AnInputThatIsStillDeadSpeaksOnlyForItsOwnAssets) {
  const std::string dead = reserve_endpoint();
  Json config = daemon_config(
      {{"inputs", {zmq_link("pull", "bind", dead)}}, {"assets", {{"pump-1", {{"silence", "1s"}}}}}});
  config["assets"]["pump-2"] = config["assets"]["pump-1"];
  {
    RunningDaemon daemon(config);
    daemon.push({messages_between(troubled(), 0, 1)[0], messages_between(troubled(), 0, 1, "pump-2")[0]});
    ASSERT_TRUE(eventually([&] { return daemon.api("assets")["input_alerts"].size() == 1; }));
    daemon.stop();
  }
  const std::size_t before = audited_events().size();
  config["assets"]["pump-3"] = config["assets"]["pump-1"];
  RunningDaemon daemon(config);
  ASSERT_TRUE(daemon.publishes(1));
  daemon.stop();
  EXPECT_EQ(audited_events().size(), before + 1);
}

TEST_F(Restart, DamagedCheckpointsLoseNoAlertAndNewerOnesAreRefused) {
  {
    RunningDaemon daemon;
    feed(daemon, 0, 250);
    daemon.stop();
  }
  const auto spoil_all = [](const std::function<void(std::string&)>& change) {
    for (const auto& file : std::filesystem::directory_iterator("state/checkpoints")) {
      std::string bytes = read_file(file);
      change(bytes);
      write(file, bytes);
    }
  };
  spoil_all([](std::string& bytes) { bytes[bytes.size() - 9] ^= 1; });
  {
    RunningDaemon daemon;
    feed(daemon, 250, 1200);
    daemon.stop();
  }
  EXPECT_EQ(outline(audited_events()), outline(replayed("troubled.csv")));
  EXPECT_EQ(audit_records("checkpoint_refused").size(), 1);

  spoil_all([](std::string& bytes) { bytes.replace(bytes.find(R"("format":2)"), 10, R"("format":3)"); });
  EXPECT_THAT(eigenwatch("run --config eigenwatch.json").err,
              HasSubstr("reads only up to format 2; install a newer eigenwatch"));
}

TEST_F(Restart, TheAlertsOfAnAssetThatIsGoneAreCleared) {
  {
    RunningDaemon daemon;
    feed(daemon, 0, 250);
    daemon.stop();
  }
  RunningDaemon(daemon_config({{"assets", {{"pump-1", nullptr}, {"fan", {{"learn", true}}}}}})).stop();
  EXPECT_EQ(audited_events().back()["summary"], "It is no longer watched.");
}

TEST_F(Restart, AnAlertThatVersionOneLeftStandingGetsItsClear) {
  std::filesystem::copy(EIGENWATCH_SOURCE "/tests/data/format-1/state", "state",
                        std::filesystem::copy_options::recursive);
  std::filesystem::remove_all("state/assets");
  // The log as it was before its first clear.
  const Path file = numbered_file("state/audit", 1);
  std::string lines = read_file(file);
  lines.resize(lines.find('\n', lines.find(R"("event":"raised")")) + 1);
  write(file, lines);
  write("state/audit/head",
        to_text({{"seq", json_lines(lines).back()["seq"]}, {"hash", json_lines(lines).back()["hash"]}}));
  RunningDaemon().stop();
  const std::vector<Json> events = audited_events();
  ASSERT_EQ(events.size(), 2);
  EXPECT_EQ(events[1]["event"], "cleared");
  succeed("audit verify state");
}

void expect_to_go_on_from(const Path& folder) {
  std::filesystem::copy(
      folder, ".",
      std::filesystem::copy_options::recursive | std::filesystem::copy_options::overwrite_existing);
  succeed("audit verify state --key audit.key");
  RunningDaemon daemon(Json::parse(read_file("eigenwatch.json")));
  const Json assets = daemon.api("assets")["assets"];
  ASSERT_EQ(assets[0]["alerts"].size(), 1);
  EXPECT_GT(assets[0]["gathering"]["samples"], 0);
  EXPECT_EQ(assets[1]["learning"]["samples"], 100);
  daemon.send_log(read_file("mended.csv"));
  daemon.stop();
  EXPECT_THAT(audit_records("checkpoint_refused"), testing::IsEmpty());
  EXPECT_EQ(audited_events().back()["id"], assets[0]["alerts"][0]["id"]);
  EXPECT_THAT(audited_events().back()["summary"].get<std::string>(),
              HasSubstr("agrees with the other sensors again"));
}

TEST_F(Restart, CheckpointsOfFormatOneStillOpen) {
  expect_to_go_on_from(EIGENWATCH_SOURCE "/tests/data/checkpoint-1");
}

TEST_F(Restart, CheckpointsOfFormatTwoStillOpen) {
  expect_to_go_on_from(EIGENWATCH_SOURCE "/tests/data/checkpoint-2");
}

}  // namespace
}  // namespace eigenwatch::test
