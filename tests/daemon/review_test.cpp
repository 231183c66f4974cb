#include "tests/support/plant_fixture.h"

namespace eigenwatch::test {
namespace {

class Review : public PlantFixture {
 protected:
  static Json alerts() { return Json::parse(ask("alerts --json --cleared 10"))["alerts"]; }
  static std::string refusal(const std::string& command) {
    return eigenwatch(command + " --config eigenwatch.json").err;
  }
};

TEST_F(Review, EachAnswerIsAuditedAndOutlivesACrash) {
  std::optional<RunningDaemon> daemon(daemon_config());
  feed(*daemon, 0, 250);
  const std::string id = alerts()[0]["id"];
  const std::string unanswered = R"(eigenwatch_alerts_unanswered{asset="pump-1",severity="warning"})";
  EXPECT_EQ(daemon->metric(unanswered), 1);
  EXPECT_EQ(daemon->metric(R"(eigenwatch_sensor_fault{asset="pump-1",fault="drift",sensor="TI-101"})"), 1);
  for (const auto& [command, condition] : {std::pair{"shelve " + id + " --for 8h", "shelved"},
                                           {"unshelve " + id, "warning"},
                                           {"acknowledge " + id + " --by ana", "acknowledged"}}) {
    ask("alert " + command);
    daemon->crash();
    daemon.emplace();
    EXPECT_EQ(status(*daemon)["condition"], condition);
  }
  EXPECT_EQ(daemon->metric(unanswered), -1);
  feed(*daemon, 250, 500);
  ask("alert verdict " + id + " false_alarm --note calibration");
  daemon->crash();
  daemon.emplace();
  const Json alert = Json::parse(ask("alert show --json " + id));
  EXPECT_EQ(alert["condition"], "cleared");
  EXPECT_EQ(alert["review"]["acknowledged"]["by"], "ana");
  EXPECT_EQ(alert["review"]["verdict"]["note"], "calibration");
  EXPECT_EQ(alert["trend"]["sensors"][0]["name"], "TI-101");
  EXPECT_THAT(ask("alert show " + id), HasSubstr("Verdict: false alarm."));
  EXPECT_EQ(json_lines(succeed("audit show state --type action --alert " + id)).size(), 4);

  EXPECT_THAT(refusal("alert shelve " + id + " --for 1h"), HasSubstr("has cleared"));
  EXPECT_THAT(refusal("alert verdict " + id + " new_normal"), HasSubstr("has cleared"));
  EXPECT_THAT(refusal("alert acknowledge nothing"), HasSubstr("no alert \"nothing\""));
  EXPECT_EQ(eigenwatch("alert verdict " + id + " dunno --config eigenwatch.json").status, 2);
}

TEST_F(Review, AShelfRunsOutAndMarksEventsMeanwhile) {
  RunningDaemon daemon;
  feed(daemon, 0, 250);
  const std::string id = alerts()[0]["id"];
  ask("alert shelve " + id + " --for 1s");
  EXPECT_TRUE(eventually([&] { return status(daemon)["condition"] == "warning"; }));
  ask("alert shelve " + id + " --for 1h");
  feed(daemon, 250, 500);
  EXPECT_TRUE(eventually([&] { return daemon.published().back()["event"] == "cleared"; }));
  EXPECT_EQ(daemon.published().back().value("shelved", false), true);
}

TEST_F(Review, ANewNormalTeachesTheCandidate) {
  const Rows high = simulate(3, 1000, [](Plant& plant, Index) { plant.set_load(12); });
  const RunningDaemon daemon;
  feed(daemon, high, 0, 100);
  ask("alert verdict " + alerts()[0]["id"].get<std::string>() + " new_normal");
  feed(daemon, high, 100, 700);
  ASSERT_TRUE(eventually([&] { return daemon.api("models?asset=pump-1")["candidate"].is_object(); }));
  ask("asset promote pump-1");
  feed(daemon, high, 700, 1000);
  EXPECT_EQ(status(daemon)["condition"], "normal");
  EXPECT_EQ(audit_records("request").size(), 1);
}

TEST_F(Review, ASensorInMaintenanceRaisesNothingAndTheOthersStayWatched) {
  Rows rows = with_fault(simulate(5, 1000), {.sensor = 0, .size = 3, .start = 20, .length = 180});
  rows = with_fault(rows, {.sensor = 0, .fault = Fault::kMissing, .start = 200, .length = 100});
  rows = with_fault(rows, {.sensor = 0, .size = 30, .start = 300, .length = 300});
  rows = with_fault(rows, {.sensor = 6, .size = 3, .start = 400, .length = 80});
  rows = with_fault(rows, {.sensor = 0, .size = 3, .start = 900});
  std::optional<RunningDaemon> daemon(daemon_config());
  feed(*daemon, rows, 0, 100);
  ask("asset maintain pump-1 TI-101");
  daemon->crash();
  daemon.emplace();
  feed(*daemon, rows, 100, 600);
  const Json sensor = daemon->api("asset?name=pump-1")["sensors"][0];
  EXPECT_EQ(sensor["health"], "maintenance");
  EXPECT_NEAR(sensor["estimate"], simulate(5, 1000)(599, 0), 1);
  ask("asset release pump-1 TI-101");
  EXPECT_THAT(refusal("asset release pump-1 TI-101"), HasSubstr("is not out"));
  feed(*daemon, rows, 600, 1000);
  daemon->stop();
  std::vector<std::string> story;
  for (const Json& event : audited_events()) {
    if (event["event"] != "updated")
      story.push_back(event["event"].get<std::string>() + ' ' +
                      event["suspects"][0]["sensor"].get<std::string>());
  }
  EXPECT_THAT(story, testing::ElementsAre("raised TI-101", "cleared TI-101", "raised FI-101",
                                          "cleared FI-101", "raised TI-101"));
  EXPECT_GE(audited_events().back()["onset"], format_time(time_of(898)));
}

TEST_F(Review, ChangesOfModelSpoilNeitherEvidenceNorMaintenance) {
  const Rows rows = with_fault(simulate(5, 900), {.sensor = 0, .size = 4, .start = 50});
  const RunningDaemon daemon;
  feed(daemon, rows, 0, 60);
  const std::string id = alerts()[0]["id"];
  ask("asset maintain pump-1 TI-101");
  ask("asset rebaseline pump-1 TI-101 --samples 20");
  const Json model = status(daemon)["model"];
  feed(daemon, rows, 60, 100);
  EXPECT_EQ(status(daemon)["model"], model);

  ask("asset retire pump-1 TI-101");
  feed(daemon, rows, 100, 900);
  EXPECT_TRUE(eventually([&] { return status(daemon)["maintenance"].empty(); }));
  const Json onset = daemon.api("alert?id=" + id)["trend"]["sensors"][0];
  EXPECT_NEAR(onset["estimates"][10], onset["readings"][10], 1);
  const Json trend = daemon.api("asset?name=pump-1")["trend"];
  EXPECT_LT(std::ranges::count_if(trend["spe"], [&](const Json& spe) { return spe > trend["spe_limit"][0]; }),
            5);
}

TEST_F(Review, AnAssetInMaintenanceIsQuietUntilItsTimeIsUp) {
  const RunningDaemon daemon(daemon_config({{"assets", {{"pump-1", {{"silence", "1s"}}}}}}));
  feed(daemon, 0, 250);
  ask("asset maintain pump-1");
  const Json last = alerts()[0];
  EXPECT_EQ(last["condition"], "cleared");
  feed(daemon, 250, 1100);
  EXPECT_THAT(ask("status"), HasSubstr("pump-1: maintenance"));
  EXPECT_EQ(alerts()[0], last);
  ask("asset maintain pump-1 --for 1s");
  EXPECT_TRUE(eventually([&] {
    return alerts()[0]["summary"] == "No data for 1 s." && alerts()[0]["condition"] == "critical";
  }));
  EXPECT_EQ(audit_records("action").back()["by"], "the clock");
}

TEST_F(Review, TheApiSaysWhatIsWrongWithARequest) {
  const RunningDaemon daemon;
  EXPECT_EQ(daemon.get("/api/asset?name=fan").first, 404);
  EXPECT_THAT(daemon.get("/api/asset").second, HasSubstr("needs name"));
  EXPECT_EQ(daemon.api("asset?name=pump-1&first=99")["sensors"].size(), 12);
  EXPECT_THAT(refusal("asset maintain pump-1 XI-9"), HasSubstr("XI-9"));
}

}  // namespace
}  // namespace eigenwatch::test
