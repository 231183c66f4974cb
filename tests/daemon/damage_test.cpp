#include <sys/stat.h>

#include <fstream>

#include "tests/support/plant_fixture.h"

namespace eigenwatch::test {
namespace {

class Damage : public PlantFixture {
 protected:
  static void limit_files(const RunningDaemon& daemon, const std::string& bytes) {
    execute(
        {"/usr/bin/env", "prlimit", "--fsize=" + bytes + ":unlimited", "--pid", std::to_string(daemon.id())});
  }
};

TEST_F(Damage, OneBadModelPutsItsAssetOnRawChecksUntilItIsMended) {
  const std::string model = read_file("pump-1.model.json");
  write("sound.json", model);
  const Json config = daemon_config({{"assets", {{"pump-2", {{"model", "sound.json"}, {"silence", "1h"}}}}}});
  Rows rows = with_fault(simulate(4, 1000), {.sensor = 3, .size = 3, .start = 50, .length = 800});
  rows = with_fault(rows, {.sensor = 0, .fault = Fault::kStuck, .start = 200, .length = 100});
  rows = with_fault(rows, {.sensor = 5, .fault = Fault::kMissing, .start = 350, .length = 50});
  rows(450, 7) = 3.4e38;
  {
    RunningDaemon daemon(config);
    feed(daemon, rows, 0, 100);
    daemon.stop();
  }
  const std::size_t before = audited_events().size();
  write("pump-1.model.json", model.substr(0, 500));
  EXPECT_THAT(eigenwatch("run --config eigenwatch.json --check").err, HasSubstr("assets.pump-1.model"));
  RunningDaemon daemon(config);
  EXPECT_EQ(daemon.metric(R"(eigenwatch_model_damaged{asset="pump-1"})"), 1);
  EXPECT_THAT(ask("asset status"), HasSubstr("pump-1: raw checks only"));
  feed(daemon, rows, 100, 600);
  daemon.push(messages_between(rows, 0, 100, "pump-2"));
  EXPECT_TRUE(eventually([&] { return daemon.api("assets")["assets"][1]["alerts"].size() == 1; }));

  write("pump-1.model.json", model);
  ASSERT_TRUE(daemon.reload(config));
  feed(daemon, rows, 600, 1000);
  daemon.stop();
  std::vector<std::string> story;
  for (const Json& event : audited_events()) {
    if (event["sequence"] <= before || event["asset"] != "pump-1" || event["event"] == "updated") continue;
    story.push_back(
        fmt::format("{} {}", event["event"].get<std::string>(),
                    event["suspects"].empty() ? "model" : event["suspects"][0]["fault"].get<std::string>()));
  }
  EXPECT_THAT(story, testing::ElementsAre("raised model", "raised stuck", "cleared stuck", "raised missing",
                                          "cleared missing", "raised range", "cleared range", "cleared model",
                                          "cleared bias"));
  EXPECT_GT(audited_events().back()["time"], format_time(time_of(850)));
}

TEST_F(Damage, AnAssetWhoseLearntModelIsDamagedCanLearnAgain) {
  {
    RunningDaemon daemon(learning_config(100));
    feed(daemon, 0, 100);
    daemon.stop();
  }
  write(*std::filesystem::directory_iterator("state/models"), "{");
  const RunningDaemon daemon(learning_config(100));
  EXPECT_EQ(status(daemon)["alerts"][0]["severity"], "critical");
  EXPECT_THAT(ask("asset reload pump-1"), HasSubstr("learns a new model"));
  feed(daemon, 400, 500);
  EXPECT_TRUE(
      eventually([&] { return status(daemon)["model"].is_string() && status(daemon)["alerts"].empty(); }));
}

TEST_F(Damage, AFullDiskSilencesNoAlertAndLosesNone) {
  RunningDaemon daemon;
  limit_files(daemon, "0");
  daemon.push(to_messages(troubled()));
  ASSERT_TRUE(daemon.publishes(replayed("troubled.csv").size()));
  for (const Json& event : daemon.published()) EXPECT_EQ(event["durable"], false);
  EXPECT_EQ(daemon.api("events")["events"], Json(daemon.published()));
  EXPECT_EQ(daemon.get("/readyz").first, 503);
  EXPECT_EQ(daemon.metric("eigenwatch_audit_degraded"), 1);

  limit_files(daemon, "unlimited");
  EXPECT_TRUE(eventually([&] { return daemon.get("/readyz").first == 200; }));
  EXPECT_EQ(audited_events(), replayed("troubled.csv"));
  EXPECT_EQ(audit_records("outage").size(), 1);
  succeed("audit verify state");
}

TEST_F(Damage, ARebaselineThatCannotBeStoredServesAndIsStoredLater) {
  RunningDaemon daemon;
  const Json before = status(daemon)["model"];
  std::filesystem::rename("state/models", "models");
  std::filesystem::create_symlink("models", "state/models");  // a loop
  ask("asset rebaseline pump-1 TI-101");
  feed(daemon, 400, 550);
  EXPECT_TRUE(daemon.logs("could not be stored yet"));
  const Json after = status(daemon)["model"];
  EXPECT_NE(after, before);
  std::filesystem::remove("state/models");
  std::filesystem::rename("models", "state/models");
  EXPECT_EQ(daemon.stop(), 0);
  EXPECT_EQ(status(RunningDaemon())["model"], after);
}

TEST_F(Damage, AModelThatIsNeverStoredShowsInTheStatusAndTheExitCode) {
  RunningDaemon daemon;
  std::filesystem::rename("state/models", "models");
  std::filesystem::create_symlink("models", "state/models");
  ask("asset rebaseline pump-1 TI-101");
  feed(daemon, 400, 550);
  EXPECT_TRUE(daemon.logs("could not be stored yet"));
  EXPECT_THAT(ask("status"), HasSubstr("a restart would lose it"));
  EXPECT_GE(daemon.metric(R"(eigenwatch_write_failures_total{kind="model"})"), 1);
  EXPECT_EQ(daemon.stop(), 1);
  EXPECT_TRUE(daemon.logs("without storing the model in service of pump-1"));
}

TEST_F(Damage, ATypoInTheConfigDoesNotLockOutTheCommands) {
  const RunningDaemon daemon;
  write("eigenwatch.json", to_text(daemon_config({{"bogus", 1}})));
  EXPECT_THAT(ask("status"), HasSubstr("pump-1"));
}

TEST_F(Damage, AModelWithAnImpossibleRateFailsTheCheck) {
  Json model = Json::parse(read_file("pump-1.model.json"));
  model["false_alarm_rate"] = 0.3;
  write("pump-1.model.json", to_text(model));
  const RunningDaemon daemon;
  EXPECT_THAT(eigenwatch("run --check --config eigenwatch.json").err, HasSubstr("false-alarm rate is 0.3"));
  feed(daemon, 0, 100);
  EXPECT_TRUE(status(daemon).contains("damaged"));
}

TEST_F(Damage, ANewerModelIsRefusedAndNotTakenForDamage) {
  RunningDaemon daemon;
  const Json before = status(daemon)["model"];
  write("pump-1.model.json", R"({"kind": "eigenwatch model", "format": 99})");
  EXPECT_FALSE(daemon.reload(daemon_config()));
  EXPECT_EQ(status(daemon)["model"], before);
  daemon.stop();
  const Finished start = eigenwatch("run --config eigenwatch.json");
  EXPECT_EQ(start.status, 1);
  EXPECT_THAT(start.err, HasSubstr("install a newer"));
}

TEST_F(Damage, AfterAStopOnAFullDiskNoNumberIsRepeatedAndNoAlertIsLeftOpen) {
  for (const bool crashes : {false, true}) {
    std::filesystem::remove_all("state");
    std::vector<Json> lost;
    {
      RunningDaemon daemon;
      limit_files(daemon, "0");
      feed(daemon, 0, 650);
      EXPECT_TRUE(eventually(
          [&] { return !daemon.published().empty() && daemon.published().back()["cause"] == "process"; }));
      const auto [code, answer] =
          daemon.act({{"action", "acknowledge"}, {"alert", daemon.published().back()["id"]}, {"by", "ann"}});
      EXPECT_EQ(code, 200);
      EXPECT_EQ(answer["durable"], false);
      lost = daemon.api("events")["events"];
      crashes ? daemon.crash() : static_cast<void>(daemon.stop());
    }
    RunningDaemon daemon;
    const Json events = daemon.api("events")["events"];
    ASSERT_EQ(events.size(), 1);
    EXPECT_EQ(events[0]["event"], "cleared");
    for (const char* key : {"id", "asset", "cause", "severity", "onset"})
      EXPECT_EQ(events[0][key], lost.back()[key]);
    for (const char* key : {"sequence", "asset_sequence"}) EXPECT_EQ(events[0][key], lost.size() + 1);
    EXPECT_EQ(daemon.act({{"action", "maintain"}, {"asset", "pump-1"}, {"by", "ann"}}).second["durable"],
              true);
    daemon.stop();
    EXPECT_EQ(RunningDaemon().api("events")["events"], events);
    EXPECT_EQ(audit_records("gap").size(), 1);
    succeed("audit verify state");
  }
}

TEST_F(Damage, AStopThatLosesRecordsIsNoSuccess) {
  RunningDaemon daemon;
  limit_files(daemon, "0");
  EXPECT_EQ(daemon.stop(), 1);
}

TEST_F(Damage, OnAFullDiskItStartsAndLearns) {
  const std::string input = reserve_endpoint();
  const auto subscription = open_zmq_input({"sub", true, "tcp://127.0.0.1:*"}, {});
  Json config = learning_config(500);
  config.merge_patch({{"inputs", {zmq_link("pull", "bind", input)}},
                      {"outputs", {zmq_link("pub", "connect", subscription->address())}}});
  write("eigenwatch.json", to_text(config));
  const File nowhere = create("/dev/null");
  // The thread sanitizer would die of writing a temporary file, before the program starts.
  const ChildProcess daemon({"/usr/bin/env", "TMPDIR=/nonexistent", "prlimit", "--fsize=0", EIGENWATCH_BINARY,
                             "run", "--config", "eigenwatch.json"},
                            &nowhere, &nowhere);
  ZmqSender sender({"push", false, input}, 20s);
  const Rows rows = with_fault(simulate(2, 5000), {.sensor = 3, .size = 3, .start = 4000});
  Json heard;
  Index row = 0;
  EXPECT_TRUE(eventually([&] {
    for (const std::string& message : messages_between(rows, row, std::min<Index>(row + 50, 5000)))
      sender.send("", message);
    row = std::min<Index>(row + 50, 5000);
    return subscription->receive(
               1, [&](const ReceivedMessage& delivery) { heard = Json::parse(delivery.payload); }) > 0;
  }));
  EXPECT_EQ(heard["durable"], false);
}

TEST_F(Damage, WhatALongOutageLosesIsRecordedAsAGap) {
  // Wide evidence fills the backlog quickly.
  const Rows normal = gaussian(1, 300, 40);
  std::string csv = to_csv(normal);
  std::vector<std::string> names;
  for (int i = 0; i < 40; ++i) names.push_back(fmt::format("{:x<250}", i));
  write("wide.csv", fmt::format("time,{}{}", fmt::join(names, ","), csv.substr(csv.find('\n'))));
  succeed("fit wide.csv --out pump-1.model.json");
  RunningDaemon daemon(daemon_config({{"outputs", nullptr}}));
  limit_files(daemon, "0");
  const MessageEncoder encoder("pump-1", names);
  for (Index row = 0; daemon.metric("eigenwatch_audit_records_lost_total") == 0 && row < 100'000;) {
    std::vector<std::string> messages(300);
    for (std::string& message : messages) {
      Eigen::RowVectorXd values = normal.row(row % 300);
      if (row % 3 == 0) values[row / 3 % 40] = 1e35;
      encoder.encode({time_of(row++), 0, {values.data(), 40}}, message);
    }
    daemon.push(messages);
    ASSERT_TRUE(daemon.reaches(static_cast<double>(row)));
  }
  limit_files(daemon, "unlimited");
  daemon.stop();
  const std::vector<Json> gaps = audit_records("gap");
  ASSERT_EQ(gaps.size(), 1);
  EXPECT_GT(gaps[0]["records"], 0);
  succeed("audit verify state");
  EXPECT_GE(RunningDaemon().api("events?limit=1")["last"], gaps[0]["sequence"]);
}

TEST_F(Damage, ADiskThatHangsHoldsBackAlertsButNotScoringAndIsNoticed) {
  RunningDaemon daemon;
  // A new key has the head file opened again, and opening a pipe waits for its other end.
  succeed("keygen secret audit.key");
  std::filesystem::rename("state/audit/head", "head");
  ASSERT_EQ(mkfifo("state/audit/head", 0600), 0);
  std::filesystem::create_hard_link("state/audit/head", "pipe");
  ASSERT_TRUE(daemon.reload(daemon_config({{"audit", {{"key_file", "audit.key"}}}})));
  feed(daemon, 0, 1200);
  EXPECT_TRUE(
      eventually([&] { return daemon.get("/readyz").second == "the disk is holding back the audit log\n"; }));
  EXPECT_GT(daemon.metric("eigenwatch_audit_wait_seconds"), 4);
  EXPECT_THAT(daemon.published(), testing::IsEmpty());

  std::filesystem::rename("head", "state/audit/head");
  const std::ifstream other_end("pipe");
  EXPECT_TRUE(daemon.publishes(replayed("troubled.csv").size()));
  EXPECT_TRUE(
      eventually([] { return read_file("daemon.log").find("The disk is slow") != std::string::npos; }));
  daemon.stop();
  EXPECT_EQ(audited_events(), replayed("troubled.csv"));
}

}  // namespace
}  // namespace eigenwatch::test
