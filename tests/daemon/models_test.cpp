#include <gmock/gmock.h>

#include <csignal>

#include "tests/support/messages.h"
#include "tests/support/running_daemon.h"

namespace eigenwatch::test {
namespace {

using testing::HasSubstr;

class LiveModels : public testing::Test {
 protected:
  LiveModels() { fit_plant(); }

  static std::string ask(const std::string& action) {
    return succeed("asset " + action + " --config eigenwatch.json");
  }
  static Json status() { return Json::parse(ask("status --json"))["assets"][0]; }

  // Sends the rows after those sent before, and waits until they have been scored.
  void feed(const RunningDaemon& daemon, const Rows& rows) {
    daemon.push(to_messages(rows, "pump-1", sent_));
    sent_ += rows.rows();
    ASSERT_TRUE(daemon.reaches(static_cast<double>(sent_)));
  }

 private:
  Workspace workspace_;
  Index sent_ = 0;
};

TEST_F(LiveModels, AnAssetLearnsAProvisionalModelAndKeepsIt) {
  const Json config =
      daemon_config({{"assets", {{"pump-1", {{"model", nullptr}, {"learn", {{"samples", 800}}}}}}}});
  RunningDaemon daemon(config);
  feed(daemon, with_fault(simulate(2, 1000), {.sensor = 3, .size = 2, .start = 850}));
  ASSERT_TRUE(daemon.publishes(1));
  EXPECT_EQ(daemon.published()[0]["provisional"], true);
  EXPECT_EQ(daemon.published()[0]["suspects"][0]["sensor"], "PI-101");
  const std::string model = daemon.published()[0]["model"];
  EXPECT_EQ(Json::parse(succeed("inspect --json state/models/" + model + ".model.json"))["rows"], 800);
  daemon.stop();

  const RunningDaemon again(config);
  EXPECT_EQ(status()["model"], model);
}

TEST_F(LiveModels, LearningStartsAgainAfterAWindowThatGivesNoModel) {
  const RunningDaemon daemon(
      daemon_config({{"assets", {{"pump-1", {{"model", nullptr}, {"learn", {{"samples", 100}}}}}}}}));
  feed(daemon, Rows::Zero(100, 12));
  EXPECT_TRUE(eventually([] { return status().contains("trouble"); }));
  feed(daemon, simulate(2, 100));
  EXPECT_TRUE(eventually([] { return !status()["model"].is_null(); }));
}

TEST_F(LiveModels, AnAcceptedRegimeStopsAlertingOncePromotedAndCanBeRolledBack) {
  const Rows high = simulate(3, 1500, [](Plant& plant, Index) { plant.set_load(12); });
  RunningDaemon daemon;
  const Json original = status()["model"];
  feed(daemon, high.topRows(100));
  EXPECT_THAT(eigenwatch("asset promote pump-1 --config eigenwatch.json").err, HasSubstr("no candidate"));
  ask("accept pump-1 --by ana --note new-product");
  feed(daemon, high.middleRows(100, 600));
  ASSERT_TRUE(eventually([] { return !status()["candidate"].is_null(); }));
  EXPECT_EQ(status()["model"], original);
  EXPECT_FALSE(status()["alerts"].empty());

  ask("promote pump-1");
  feed(daemon, high.bottomRows(800));
  EXPECT_EQ(status()["alerts"], Json::array());
  const Json promoted = status()["model"];
  daemon.stop();

  const RunningDaemon again;
  EXPECT_EQ(status()["model"], promoted);
  ask("rollback pump-1");
  EXPECT_EQ(status()["model"], original);
  const std::vector<Json> actions = audit_records("action");
  ASSERT_EQ(actions.size(), 3);
  EXPECT_EQ(actions[0]["by"], "ana");
  EXPECT_EQ(actions[0]["note"], "new-product");
  EXPECT_EQ(actions[2]["action"], "rollback");
}

TEST_F(LiveModels, TheModelInServiceStaysFrozenBesideItsCandidate) {
  const RunningDaemon daemon;
  const Json original = status()["model"];
  feed(daemon, simulate(4, 3000));
  ASSERT_TRUE(eventually([] { return !status()["candidate"].is_null(); }));
  EXPECT_EQ(status()["model"], original);
  EXPECT_THAT(daemon.metric(R"(eigenwatch_candidate_angle_degrees{asset="pump-1"})"),
              testing::AllOf(testing::Gt(0), testing::Lt(5)));
  EXPECT_THAT(ask("status"), HasSubstr("the relations differ by"));
}

TEST_F(LiveModels, AModelOfTooFewRowsForATrendOfItsOwnGetsACandidateToo) {
  write("short.csv", to_csv(simulate(1, 200), -200));
  succeed("fit short.csv --out pump-1.model.json");
  const RunningDaemon daemon;
  ask("accept pump-1");
  feed(daemon, simulate(4, 600));
  ASSERT_TRUE(eventually([] { return !status()["candidate"].is_null(); }));
  EXPECT_GT(status()["candidate"]["shift"], 0);
}

TEST_F(LiveModels, AutomaticPromotionIsAuditedAndStaysBoundToTheApprovedModel) {
  const RunningDaemon daemon(
      daemon_config({{"assets", {{"pump-1", {{"adapt", {{"auto_promote", true}, {"every", 0}}}}}}}}));
  const Json original = status()["model"];
  feed(daemon, simulate(4, 3000));
  ASSERT_TRUE(eventually([] { return audit_records("model").size() == 2; }));
  EXPECT_EQ(audit_records("model")[1]["reason"], "automatic promotion");
  EXPECT_NE(status()["model"], original);
  EXPECT_EQ(status()["approved"], original);
}

TEST_F(LiveModels, SensorsAreRebaselinedAndRetiredInService) {
  const Rows rows = with_fault(with_fault(simulate(5, 900), {.sensor = 0, .size = 2, .start = 20}),
                               {.sensor = 6, .fault = Fault::kMissing, .start = 60});
  const RunningDaemon daemon;
  feed(daemon, rows.topRows(100));
  EXPECT_EQ(status()["alerts"].size(), 2);
  ask("rebaseline pump-1 TI-101");
  ask("retire pump-1 FI-101");
  feed(daemon, rows.bottomRows(800));
  EXPECT_EQ(status()["alerts"], Json::array());
  EXPECT_TRUE(eventually([] { return audit_records("model").back()["reason"] == "rebaseline"; }));
}

TEST_F(LiveModels, ARebaselineKeepsATaughtCandidate) {
  const Rows rows = with_fault(simulate(5, 2000), {.sensor = 0, .size = 2, .start = 20});
  const RunningDaemon daemon;
  feed(daemon, rows.topRows(100));
  ask("accept pump-1");
  feed(daemon, rows.middleRows(100, 700));
  ASSERT_TRUE(eventually([] { return !status()["candidate"].is_null(); }));
  ask("rebaseline pump-1 TI-101");
  feed(daemon, rows.middleRows(800, 700));
  ASSERT_TRUE(eventually([] { return audit_records("model").back()["reason"] == "rebaseline"; }));
  ask("promote pump-1");
  feed(daemon, rows.bottomRows(500));
  EXPECT_EQ(status()["alerts"], Json::array());
}

TEST_F(LiveModels, ARefitWithOtherSensorsKeepsAStandingAlert) {
  const auto wider = [](const Rows& rows) {
    return with_column(rows, [&](Index row) { return rows(row, 6) + rows(row, 7) + std::sin(row * row); });
  };
  const Rows rows = wider(with_fault(simulate(6, 500), {.sensor = 3, .size = 2, .start = 50, .length = 250}));
  RunningDaemon daemon;
  const Json original = status()["model"];
  feed(daemon, rows.topRows(100));
  write("wider.csv", to_csv(wider(simulate(1, 3000))));
  succeed("fit wider.csv --ignore TI-101 --rename PI-101=suction --out pump-1.model.json");
  daemon.signal(SIGHUP);
  ASSERT_TRUE(eventually([&] { return status()["model"] != original; }));
  feed(daemon, rows.bottomRows(400));
  daemon.stop();
  const std::vector<Json> events = audit_records("alert");
  EXPECT_EQ(events.back()["event"], "cleared");
  EXPECT_EQ(events.back()["suspects"][0]["sensor"], "suction");
  EXPECT_TRUE(events.back()["evidence"]["readings"]["extra1"].is_number());
  for (const Json& event : events) EXPECT_EQ(event["id"], events[0]["id"]);
}

TEST_F(LiveModels, AStateFolderOfFormatOneStillOpens) {
  std::filesystem::copy(
      EIGENWATCH_SOURCE "/tests/data/format-1", ".",
      std::filesystem::copy_options::recursive | std::filesystem::copy_options::overwrite_existing);
  const std::string retired = audit_records("model").back()["model"];
  const RunningDaemon daemon;
  EXPECT_EQ(status()["model"], retired.substr(0, 16));
}

}  // namespace
}  // namespace eigenwatch::test
