#include "tests/support/cluster_fixture.h"
#include "tests/support/webhook_receiver.h"
#include "transport/nats/nats_names.h"

namespace eigenwatch::test {
namespace {

using Handover = ClusterFixture;

TEST_F(Handover, ReadingsAreAcknowledgedOnlyOnceTheirEffectsAreStored) {
  const RunningDaemon daemon(cluster_config({{"checkpoint_every", "1h"}}), {}, "a");
  ASSERT_TRUE(eventually([&] { return daemon.metric("eigenwatch_checkpoints_total") == 1; }));
  publish(to_messages(simulate(2, 50)));
  ASSERT_TRUE(daemon.reaches(50));
  const auto unacknowledged = [&] {
    return broker().streams()["eigenwatch_readings"]["consumer_detail"][0]["num_ack_pending"];
  };
  EXPECT_EQ(unacknowledged(), 50);
  tell(daemon, "asset maintain pump-1 TI-101");
  EXPECT_TRUE(eventually([&] { return unacknowledged() == 0; }));
}

TEST_F(Handover, AnAlertAndWhatPeopleDecidedMoveWithTheAssetAndSoDoesItsModel) {
  RunningDaemon first(cluster_config(), {}, "a");
  publish(messages_between(troubled(), 0, 250));
  ASSERT_TRUE(first.reaches(250));
  ASSERT_TRUE(eventually([&] { return status(first)["alerts"].size() == 1; }));
  const std::string id = status(first)["alerts"][0]["id"];
  tell(first, "alert acknowledge " + id + " --by ana");
  tell(first, "asset maintain pump-1 VI-103");
  tell(first, "asset retire pump-1 VI-102");
  const Json before = status(first);
  EXPECT_EQ(first.stop(), 0);

  const RunningDaemon second(cluster_config(), {}, "b");
  ASSERT_TRUE(comes_to_hold(second));
  ASSERT_TRUE(eventually([&] { return status(second)["alerts"].size() == 1; }));
  for (const char* key : {"model", "alerts", "maintenance", "last_sample", "peaks"})
    EXPECT_EQ(status(second)[key], before[key]) << key;
  EXPECT_EQ(second.metric(R"(eigenwatch_asset_held{asset="pump-1"})"), 1);
  EXPECT_THAT(tell(second, "status"), HasSubstr("owns 1 of the 1 asset"));
  tell(second, "asset rollback pump-1");
  publish(messages_between(troubled(), 250, 500));
  ASSERT_TRUE(eventually([&] { return broker().events().back()["event"] == "cleared"; }));
  EXPECT_EQ(broker().events().back()["id"], id);
  EXPECT_EQ(broker().records("action").size(), 4);
  EXPECT_EQ(broker().records("action")[0]["by"], "ana");
  EXPECT_EQ(audit_records("left", "a").size(), 1);
  EXPECT_EQ(audit_records("taken", "b").at(0)["after"], 250);
}

TEST_F(Handover, AlertmanagerIsNotToldThatAnAlertWhichMovedHasEnded) {
  const WebhookReceiver receiver;
  const Json client{{"type", "alertmanager"}, {"url", receiver.url()}, {"hold", "400ms"}};
  const RunningDaemon daemon(cluster_config({{"outputs", {client}}}), {}, "a");
  publish(messages_between(troubled(), 0, 250));
  ASSERT_TRUE(daemon.reaches(250));
  ASSERT_TRUE(eventually([&] { return receiver.posts().size() > 3; }));
  const std::size_t before = receiver.posts().size();

  // Another daemon's claim, as after a pause. That one is absent, so the asset comes back.
  NatsClient link(broker().settings());
  Json lease_record = Json::parse(link.last("KV_eigenwatch_state", "$KV.eigenwatch_state.title.pump-1").data);
  lease_record["holder"] = "other.1";
  link.store("$KV.eigenwatch_daemons.other.1.0", "{}");
  link.store("$KV.eigenwatch_state.title.pump-1", to_text(lease_record));
  EXPECT_THAT(eigenwatch("asset maintain pump-1 --config a/eigenwatch.json").err,
              HasSubstr("another daemon"));
  ASSERT_TRUE(eventually([&] { return broker().records("taken").size() == 2; }));
  const std::size_t after = receiver.posts().size();
  ASSERT_TRUE(eventually([&] { return receiver.posts().size() > after; }));
  const auto posts = receiver.posts();
  for (std::size_t i = before; i < posts.size(); ++i) EXPECT_FALSE(posts[i].body.at(0).contains("endsAt"));
  EXPECT_TRUE(broker().records("action").empty());
  EXPECT_TRUE(audit_records("action", "a").empty());
}

TEST_F(Handover, LearningGoesOnAndAStaleModelFileUndoesNothing) {
  std::filesystem::copy("pump-1.model.json", "old.model.json");
  const Json initial_trainer{{"learn", {{"samples", 300}}}};
  const Json config = cluster_config({{"assets", {{"fan 2.b", initial_trainer}}}});
  RunningDaemon first(config, {}, "a");
  publish(to_messages(simulate(2, 200), "fan 2.b"), "fan 2.b");
  ASSERT_TRUE(first.reaches(200, "fan 2.b"));
  succeed("fit train.csv --ignore VI-103 --out pump-1.model.json");
  ASSERT_TRUE(first.reload(config));
  const auto models = [&](const std::string& asset) {
    std::vector<Json> hashes;
    for (const Json& record : broker().records("model")) {
      if (record["asset"] == asset) hashes.push_back(record["model"]);
    }
    return hashes;
  };
  ASSERT_TRUE(eventually([&] { return models("pump-1").size() == 2; }));
  first.stop();

  const RunningDaemon second(
      cluster_config(
          {{"assets", {{"fan 2.b", initial_trainer}, {"pump-1", {{"model", "../old.model.json"}}}}}}),
      {}, "b");
  publish(to_messages(simulate(3, 100), "fan 2.b", 200), "fan 2.b");
  ASSERT_TRUE(eventually([&] { return models("fan 2.b").size() == 1 && models("pump-1").size() == 3; }));
  EXPECT_NE(models("pump-1")[1], models("pump-1")[0]);
  EXPECT_EQ(models("pump-1")[2], models("pump-1")[1]);
  tell(second, "asset reload pump-1");
  EXPECT_EQ(models("pump-1").back(), models("pump-1")[0]);
}

TEST_F(Handover, ALearntModelOutlivesAnotherFeedAndADiskThatTakesNothing) {
  Json config = cluster_config({{"assets", {{"fan", {{"learn", {{"samples", 100}}}}}}}});
  RunningDaemon first(config, {}, "a");
  publish(to_messages(simulate(2, 100), "fan"), "fan");
  ASSERT_TRUE(eventually([&] { return broker().records("model").size() == 2; }));
  const Json learnt = broker().records("model").back();
  config["assets"]["fan"]["feed"] = "pump-1";
  ASSERT_TRUE(first.reload(config));
  ASSERT_TRUE(eventually([&] { return broker().records("model").size() == 4; }));
  EXPECT_EQ(broker().records("model").back()["model"], learnt["model"]);
  first.stop();

  std::filesystem::create_directories("b/state");
  write("b/state/models", "a file where the folder should be");
  const RunningDaemon second(config, {}, "b");
  ASSERT_TRUE(eventually([&] { return broker().records("model").size() == 6; }));
  EXPECT_EQ(broker().records("model").back()["model"], learnt["model"]);
}

TEST_F(Handover, ASilenceThatBeginsAtAHandoverIsOneAlert) {
  const Json config = cluster_config({{"assets", {{"pump-1", {{"silence", "3s"}}}}}});
  RunningDaemon daemon(config, {}, "a");
  publish(to_messages(simulate(2, 5)));
  ASSERT_TRUE(daemon.reaches(5));
  ASSERT_TRUE(daemon.reload(config));
  ASSERT_TRUE(eventually([&] { return !broker().events().empty(); }));
  publish(to_messages(simulate(2, 1), "pump-1", 20));
  ASSERT_TRUE(eventually([&] { return broker().events().size() > 1; }));
  daemon.stop();
  const std::vector<Json> events = broker().events();
  ASSERT_EQ(events.size(), 2);
  EXPECT_EQ(events[0]["onset"], format_time(time_of(4)));
  EXPECT_EQ(events[1]["id"], events[0]["id"]);
}

TEST_F(Handover, ANewFeedIsTakenWhileTheOthersAreHeldUnderAnOlderConfig) {
  Json assets;
  for (int number = 0; number < 250; ++number) assets[fmt::format("fan-{}", number)] = {{"learn", true}};
  const RunningDaemon old(cluster_config({{"assets", assets}}), {}, "a");
  ASSERT_TRUE(comes_to_hold(old, 251));
  assets["valve"] = {{"learn", true}};
  const RunningDaemon newer(cluster_config({{"assets", assets}}), {}, "b");
  EXPECT_TRUE(comes_to_hold(newer));
}

TEST_F(Handover, ADaemonThatRanAloneBringsItsStandingAlerts) {
  // nats-server 2.9.10 crashes when asked for a message of a stream that it is still creating.
  NatsClient(broker().settings()).ensure_stream("eigenwatch_events", "eigenwatch.events.>", {});
  RunningDaemon alone(daemon_config({{"outputs", broker().link()},
                                     {"assets", {{"pump-1", {{"model", "../pump-1.model.json"}}}}}}),
                      {}, "a");
  feed(alone, 0, 250);
  ASSERT_TRUE(eventually([&] { return !broker().events().empty(); }));
  alone.stop();
  const RunningDaemon joined(cluster_config(), {}, "a");
  publish(messages_between(troubled(), 250, troubled().rows()));
  expect_events_of_replay();
}

TEST_F(Handover, ARemovedAssetsAlertsAreClearedInTheStream) {
  RunningDaemon daemon(cluster_config(), {}, "a");
  publish(messages_between(troubled(), 0, 250));
  ASSERT_TRUE(daemon.reaches(250));
  ASSERT_TRUE(
      daemon.reload(cluster_config({{"assets", {{"pump-1", nullptr}, {"pump-2", {{"learn", true}}}}}})));
  ASSERT_TRUE(eventually([&] { return !broker().records("left").empty(); }));
  EXPECT_EQ(broker().events().back()["summary"], "It is no longer watched.");
  EXPECT_TRUE(eventually([&] { return daemon.metric(R"(eigenwatch_asset_held{asset="pump-1"})") == -1; }));
  EXPECT_FALSE(daemon.reload(daemon_config({{"assets", {{"pump-1", {{"model", "../pump-1.model.json"}}}}}})));
  EXPECT_THAT(daemon.log_text(), HasSubstr("needs a restart"));
}

TEST_F(Handover, WhatFormatOneStoredStillOpens) {
  const Path stored = EIGENWATCH_SOURCE "/tests/data/fleet-1";
  NatsClient link(broker().settings());
  link.ensure_bucket("eigenwatch_state", {});
  for (const auto& entry : std::filesystem::directory_iterator(stored / "bucket"))
    link.store(subject_of_key("eigenwatch_state", entry.path().filename().string()), read_file(entry));
  const RunningDaemon daemon(
      cluster_config({{"assets", {{"pump-1", {{"model", stored / "pump-1.model.json"}}}}}}), {}, "a");
  ASSERT_TRUE(comes_to_hold(daemon));
  ASSERT_TRUE(eventually([&] { return status(daemon)["alerts"].size() == 1; }));
  EXPECT_EQ(status(daemon)["alerts"][0]["review"]["acknowledged"]["by"], "ana");
  EXPECT_EQ(status(daemon)["last_sample"], format_time(time_of(249)));
  EXPECT_EQ(status(daemon)["can_roll_back"], true);
  publish(messages_between(troubled(), 250, 500));
  EXPECT_TRUE(eventually([&] { return status(daemon)["alerts"].empty(); }));
}

TEST_F(Handover, ADamagedStateIsToldAndANewerOneIsLeftAlone) {
  NatsClient link(broker().settings());
  link.ensure_bucket("eigenwatch_state", {});
  link.store("$KV.eigenwatch_state.title.pump-1", "{cut");
  const std::uint64_t newer = *link.store("$KV.eigenwatch_state.title.pump-2", R"({"format": 99})");
  const RunningDaemon daemon(cluster_config({{"assets", {{"pump-2", {{"learn", true}}}}}}), {}, "a");
  publish(to_messages(troubled()));
  expect_events_of_replay();
  EXPECT_EQ(broker().records("checkpoint_refused").size(), 1);
  EXPECT_TRUE(
      eventually([&] { return daemon.log_text().find("install a newer eigenwatch") != std::string::npos; }));
  EXPECT_EQ(link.last("KV_eigenwatch_state", "$KV.eigenwatch_state.title.pump-2").sequence, newer);
}

}  // namespace
}  // namespace eigenwatch::test
