#include <gmock/gmock.h>

#include <csignal>

#include "tests/support/messages.h"
#include "tests/support/running_daemon.h"

namespace eigenwatch::test {
namespace {

using testing::HasSubstr;

class Service : public testing::Test {
 protected:
  Service() {
    fit_plant();
    write("troubled.csv", to_csv(troubled_plant()));
  }

  static void expect_events_of_replay(RunningDaemon& daemon) {
    const std::vector<Json> expected = replayed("troubled.csv");
    ASSERT_GE(expected.size(), 6);
    EXPECT_TRUE(daemon.reaches(1200) && daemon.publishes(expected.size()));
    EXPECT_EQ(daemon.published(), expected);
  }

 private:
  Workspace workspace_;
};

TEST_F(Service, PublishesAndAuditsTheEventsOfAReplay) {
  RunningDaemon daemon;
  succeed("send troubled.csv --asset pump-1 --to " + daemon.input());
  expect_events_of_replay(daemon);
  EXPECT_EQ(daemon.get("/healthz").first, 200);
  EXPECT_EQ(daemon.get("/readyz").first, 200);
  EXPECT_EQ(daemon.stop(), 0);

  EXPECT_THAT(succeed("audit verify state/audit"), HasSubstr("intact"));
  const std::vector<Json> records = audit_records("alert");
  ASSERT_EQ(records.size(), daemon.published().size());
  for (std::size_t i = 0; i < records.size(); ++i) {
    for (const auto& field : daemon.published()[i].items()) EXPECT_EQ(records[i][field.key()], field.value());
    EXPECT_EQ(records[i]["evidence"]["readings"].size(), 12);
  }
  EXPECT_EQ(audit_records("start").size(), 1);
  EXPECT_EQ(audit_records("stop").size(), 1);
}

TEST_F(Service, EverySocketKindGivesTheSameEvents) {
  for (const auto& [socket, attach, options] : {std::tuple{"pull", "connect", "--bind"},
                                                {"sub", "bind", "--socket pub"},
                                                {"sub", "connect", "--socket pub --bind"}}) {
    std::filesystem::remove_all("state");
    const std::string endpoint = reserve_endpoint();
    RunningDaemon daemon(
        daemon_config({{"inputs", {{{"type", "zmq"}, {"socket", socket}, {attach, endpoint}}}}}));
    succeed(fmt::format("send troubled.csv --asset pump-1 --to {} {}", endpoint, options));
    expect_events_of_replay(daemon);
  }
}

TEST_F(Service, BatchesLongLogsAndSingleTagsGiveTheSameEvents) {
  std::string table = "tag,time,value,quality\n";
  for_each_reading(troubled_plant(), [&](auto tag, auto time, double value, bool good) {
    table += fmt::format("{},{},{},{}\n", tag, time, value, good ? 192 : 0);
  });
  write("long.csv", table);
  EXPECT_EQ(replayed("long.csv"), replayed("troubled.csv"));
  {
    RunningDaemon daemon;
    daemon.send_log(table);
    expect_events_of_replay(daemon);
  }
  std::filesystem::remove_all("state");
  RunningDaemon daemon;
  daemon.push({fmt::format("[{}]", fmt::join(to_messages(troubled_plant()), ","))});
  expect_events_of_replay(daemon);
}

TEST_F(Service, BadMessagesAreCountedByReasonAndChangeNothing) {
  RunningDaemon daemon;
  std::vector<std::string> messages = to_messages(troubled_plant());
  messages.insert(messages.begin() + 150, {"{oops", "", R"({"asset":"other","values":{"a":1}})",
                                           std::string(2 << 20, ' '), messages[20]});
  daemon.push(messages);
  expect_events_of_replay(daemon);
  EXPECT_EQ(daemon.rejected("invalid_json"), 2);
  for (const char* reason : {"unknown_asset", "too_large", "late"})
    EXPECT_EQ(daemon.rejected(reason), 1) << reason;
}

TEST_F(Service, AssetsAreWatchedApart) {
  Json config = daemon_config();
  config["assets"]["a/../\"b\""] = config["assets"]["pump-1"];
  RunningDaemon daemon(config);
  const std::vector<std::string> troubled = to_messages(troubled_plant());
  const std::vector<std::string> calm = to_messages(simulate(4, 1200), "a/../\"b\"");
  std::vector<std::string> mixed;
  for (std::size_t i = 0; i < calm.size(); ++i) mixed.insert(mixed.end(), {troubled[i], calm[i]});
  daemon.push(mixed);
  expect_events_of_replay(daemon);
  EXPECT_TRUE(daemon.reaches(1200, R"(a/../\"b\")"));
}

TEST_F(Service, AStopScoresWhatWasAccepted) {
  RunningDaemon daemon;
  daemon.push(to_messages(troubled_plant()));
  EXPECT_EQ(daemon.stop(), 0);
  EXPECT_EQ(audit_records("alert").size(), replayed("troubled.csv").size());
}

TEST_F(Service, TailPrintsEventsAsTheyCome) {
  const RunningDaemon daemon;
  const File out = create("tail.jsonl");
  ChildProcess tail({EIGENWATCH_BINARY, "tail", daemon.output(), "--count", "1"}, &out);
  Index first_row = 0;
  // Until it has subscribed, it misses them.
  EXPECT_TRUE(eventually([&] {
    daemon.push(to_messages(troubled_plant(), "pump-1", first_row += 1200));
    return tail.has_ended();
  }));
  EXPECT_EQ(json_lines(read_file("tail.jsonl")).at(0)["asset"], "pump-1");
}

TEST_F(Service, RefusesToStartWithoutItsModelPortOrFolder) {
  const auto refusal = [](const Json& changes) {
    write("other.json", to_text(daemon_config(changes)));
    const Finished finished = eigenwatch("run --config other.json");
    EXPECT_EQ(finished.status, 1);
    return finished.err;
  };
  EXPECT_THAT(refusal({{"assets", {{"pump-1", {{"model", "absent.json"}}}}}}),
              HasSubstr("assets.pump-1.model: cannot open"));
  const RunningDaemon daemon;
  EXPECT_THAT(refusal(Json::object()), HasSubstr("another daemon"));
  EXPECT_THAT(refusal({{"state_dir", "other"}, {"http", {{"listen", daemon.http().substr(7)}}}}),
              HasSubstr("cannot listen"));
  EXPECT_THAT(eigenwatch(fmt::format("send troubled.csv --asset a --wait 100ms --to tcp://127.0.0.1:{}",
                                     reserve_port()))
                  .err,
              HasSubstr("no daemon"));
}

TEST_F(Service, SilenceIsReportedWhileItLastsAndAsInReplay) {
  RunningDaemon daemon(daemon_config({{"assets", {{"pump-1", {{"silence", "1.5s"}}}}}}));
  daemon.push(to_messages(simulate(4, 50)));
  ASSERT_TRUE(daemon.publishes(1));
  daemon.push(to_messages(simulate(4, 50), "pump-1", 500));
  ASSERT_TRUE(daemon.publishes(2));
  write("before.csv", to_csv(simulate(4, 50)));
  write("after.csv", to_csv(simulate(4, 50), 500));
  EXPECT_EQ(replayed("before.csv after.csv --silence 1.5s"),
            std::vector(daemon.published().begin(), daemon.published().begin() + 2));
  EXPECT_EQ(daemon.published()[0]["cause"], "data");
}

TEST_F(Service, ALearningAssetCanFallSilentToo) {
  RunningDaemon daemon(
      daemon_config({{"assets", {{"pump-1", {{"model", nullptr}, {"learn", true}, {"silence", "1s"}}}}}}));
  daemon.push(to_messages(simulate(4, 50)));
  EXPECT_TRUE(eventually([&] {
    return !daemon.published().empty() &&
           daemon.published().back()["summary"].get<std::string>().starts_with("No data for");
  }));
}

TEST_F(Service, ASecondDaemonCannotTakeOverASocketFile) {
  const Json input{{"inputs", {{{"type", "zmq"}, {"socket", "pull"}, {"bind", "ipc://in"}}}}};
  RunningDaemon(daemon_config(input)).crash();
  const RunningDaemon daemon(daemon_config(input));
  Json other = daemon_config(input);
  other["state_dir"] = "other";
  write("other.json", to_text(other));
  EXPECT_THAT(eigenwatch("run --config other.json").err, HasSubstr("another program does"));
}

TEST_F(Service, OneDeadInputIsOneAlert) {
  Json config = daemon_config({{"assets", {{"pump-1", {{"silence", "1.5s"}}}}}});
  config["assets"]["pump-2"] = config["assets"]["pump-1"];
  RunningDaemon daemon(config);
  const auto both = [&](Index row) {
    daemon.push(
        {to_messages(simulate(4, 1), "pump-1", row)[0], to_messages(simulate(4, 1), "pump-2", row)[0]});
  };
  both(0);
  ASSERT_TRUE(daemon.publishes(1));
  both(50);
  daemon.stop();
  const std::vector<Json> events = audit_records("alert");
  ASSERT_EQ(events.size(), 2);
  EXPECT_EQ(events[0]["asset"], daemon.input());
  EXPECT_EQ(events[1]["event"], "cleared");
}

TEST_F(Service, ItsRecordingReplaysToTheSameEvents) {
  RunningDaemon daemon(daemon_config({{"record", true}}));
  std::vector<std::string> messages = to_messages(troubled_plant());
  messages.insert(messages.begin() + 150, messages[20]);
  daemon.push(messages);
  expect_events_of_replay(daemon);
  daemon.stop();
  EXPECT_EQ(replayed("state/recording/000000000001.jsonl"), daemon.published());
}

TEST_F(Service, PublishesValidatedValuesIfAsked) {
  RunningDaemon daemon(daemon_config({{"assets", {{"pump-1", {{"publish_values", true}}}}}}));
  daemon.push(to_messages(with_fault(simulate(4, 3), {.sensor = 0, .fault = Fault::kMissing, .start = 2})));
  ASSERT_TRUE(daemon.publishes(3));
  EXPECT_EQ(daemon.published()[2]["estimated"], Json::array({"TI-101"}));
  EXPECT_NEAR(daemon.published()[2]["values"]["TI-101"], simulate(4, 3)(2, 0), 0.6);
}

TEST_F(Service, ADryRunShowsWhichTagsMatch) {
  const std::string endpoint = reserve_endpoint();
  write("eigenwatch.json",
        to_text(daemon_config({{"inputs", {{{"type", "zmq"}, {"socket", "pull"}, {"bind", endpoint}}}},
                               {"assets", {{"pump-1", {{"tag_prefix", "Line1."}}}}}})));
  const File out = create("census.txt");
  ChildProcess run({EIGENWATCH_BINARY, "run", "--config", "eigenwatch.json", "--dry-run", "1m"}, &out);
  ZmqSender sender({"push", false, endpoint}, 20s);
  sender.send("", R"({"Line1.TI-101":1,"Line2.TI-101":2})");
  sender.finish();
  run.signal(SIGINT);
  EXPECT_EQ(run.wait(), 0);
  EXPECT_THAT(read_file("census.txt"),
              testing::AllOf(testing::ContainsRegex("Line1.TI-101 +1 +pump-1 +TI-101 +1 +good +on arrival"),
                             testing::ContainsRegex("Line2.TI-101 +1 +no match"),
                             HasSubstr("no readings arrived for TI-102")));
  EXPECT_FALSE(std::filesystem::exists("state"));
}

}  // namespace
}  // namespace eigenwatch::test
