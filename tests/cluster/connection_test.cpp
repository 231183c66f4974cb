#include "config/config.h"
#include "tests/support/browser.h"
#include "tests/support/cluster_fixture.h"
#include "transport/nats/nats_client.h"

namespace eigenwatch::test {
namespace {

using Fleet = ClusterFixture;

TEST_F(Fleet, FindsALateBrokerAndOutlivesItsRestart) {
  broker().kill(0);
  const RunningDaemon daemon(cluster_config(), {}, "a");
  EXPECT_TRUE(eventually(
      [&] { return daemon.get("/readyz").second.find("no server answers") != std::string::npos; }));
  broker().start(0);
  publish(messages_between(troubled(), 0, 200));
  ASSERT_TRUE(daemon.reaches(200));
  EXPECT_EQ(daemon.get("/readyz").first, 200);
  broker().kill(0);
  broker().start(0);
  publish(messages_between(troubled(), 200, troubled().rows()));
  expect_events_of_replay();
}

TEST_F(Fleet, AStreamOfReadingsThatIsMadeAnewIsReadFromItsStart) {
  const RunningDaemon daemon(cluster_config(), {}, "a");
  publish(messages_between(troubled(), 0, 200));
  ASSERT_TRUE(daemon.reaches(200));
  NatsClient link(broker().settings());
  link.connect();
  link.post("$JS.API.STREAM.DELETE.eigenwatch_readings", "", "_INBOX.deleted");
  ASSERT_TRUE(
      eventually([&] { return broker().streams()["eigenwatch_readings"]["state"]["last_seq"] == 0; }));
  publish(messages_between(troubled(), 200, 300));
  EXPECT_TRUE(daemon.reaches(300));
}

TEST_F(Fleet, BadMessagesAreSkippedAndASilentAssetIsAnEvent) {
  const RunningDaemon daemon(cluster_config({{"assets", {{"pump-1", {{"silence", "2s"}}}}}}), {}, "a");
  publish({"", "{cut", R"({"asset": "pump-9", "values": {"TI-101": 1}})"});
  publish(to_messages(simulate(2, 5)));
  ASSERT_TRUE(eventually([&] { return !broker().events().empty() && daemon.reaches(5); }));
  EXPECT_EQ(broker().events().back()["cause"], "data");
  EXPECT_EQ(daemon.rejected("invalid_json"), 2);
  EXPECT_EQ(daemon.rejected("unknown_asset"), 1);
}

TEST_F(Fleet, ADeadAssetOnABusyFeedIsReported) {
  const Json asset{{"model", "../pump-1.model.json"}, {"feed", "line-1"}, {"silence", "2s"}};
  const RunningDaemon daemon(cluster_config({{"assets", {{"pump-1", asset}, {"pump-2", asset}}}}), {}, "a");
  publish(to_messages(simulate(2, 5), "pump-2"), "line-1");
  const std::jthread gateway([&](const std::stop_token& stop) {
    NatsSender sender(broker().settings(), 30s);
    for (const std::string& message : to_messages(simulate(3, 10'000))) {
      if (stop.stop_requested()) return;
      sender.send("line-1", message);
      std::this_thread::sleep_for(3ms);
    }
  });
  EXPECT_TRUE(eventually([&] { return by_asset(broker().events()).contains("pump-2"); }));
}

TEST_F(Fleet, OneWideFeedIsSentScoredAndTailed) {
  Rows both(troubled().rows(), 24);
  both << troubled(), troubled();
  std::vector<std::string> columns;
  Json assets;
  for (const char* name : {"pump-1", "pump-2"}) {
    assets[name] = {{"model", "../pump-1.model.json"}, {"feed", "line-1"}, {"silence", "1h"}};
    for (const std::string& sensor : plant_names()) columns.push_back(fmt::format("{}.{}", name, sensor));
  }
  write("line.csv", to_csv(both, columns));
  const RunningDaemon daemon(
      cluster_config({{"assets", assets}, {"inputs", broker().link({{"name", "north"}})}}), {}, "a");
  EXPECT_THAT(tell(daemon, "run --check"), HasSubstr("on north.readings.line-1"));
  const std::string server = broker().settings().servers[0];
  tell(daemon, "send line.csv --to " + server);
  const std::vector<Json> expected = json_lines(tell(daemon, "replay line.csv --alerts -"));
  std::vector<Json> tailed =
      json_lines(tell(daemon, fmt::format("tail {} --after 0 --count {}", server, expected.size())));
  for (Json& event : tailed) event.erase("daemon");
  EXPECT_EQ(by_asset(tailed), by_asset(expected));
  EXPECT_THAT(eigenwatch("tail nats://127.0.0.1:1 --config a/eigenwatch.json").err,
              HasSubstr("no nats input"));
}

TEST_F(Fleet, EachConsoleSaysWhichAssetsItHoldsAndWhereTheOthersAre) {
  Json assets;
  for (int number = 1; number <= 24; ++number)
    assets[fmt::format("pump-{}", number)] = {{"model", "../pump-1.model.json"}};
  const RunningDaemon first(cluster_config({{"assets", assets}}), {}, "a");
  const RunningDaemon second(cluster_config({{"assets", assets}}), {}, "b");
  Json own;
  Json other;
  ASSERT_TRUE(eventually([&] {
    own = first.api("assets");
    other = second.api("assets");
    return !own["assets"].empty() && !other["assets"].empty() &&
           own["assets"].size() + other["assets"].size() == 24;
  }));
  const std::string away = other["assets"][0]["asset"];
  const std::string owner = other["fleet"]["daemon"];
  EXPECT_EQ(own["fleet"]["elsewhere"][away], owner);
  EXPECT_THAT(eigenwatch("asset accept " + away + " --config a/eigenwatch.json").err,
              HasSubstr("another daemon, " + owner));
  Browser browser;
  browser.open(first.http());
  EXPECT_TRUE(browser.shows(fmt::format("owns {} of the fleet's 24 assets", own["assets"].size())));
  EXPECT_TRUE(browser.shows(owner));
}

TEST_F(Fleet, UsesTlsAndCredentialsAndTrustsNoOtherCertificate) {
  broker().kill(0);
  for (const char* name : {"broker", "client", "stranger"}) make_certificate(name);
  const NatsCluster guarded(
      1,
      "tls { cert_file: broker.pem, key_file: broker.key, ca_file: client.pem, verify: true }\n"
      "authorization { user: watcher, password: open-sesame }");
  const auto config = [&](const std::string& password, const std::string& authority, const std::string& own) {
    write("password", password + "\n");
    const Json tls{{"ca_file", "../" + authority + ".pem"},
                   {"cert_file", "../" + own + ".pem"},
                   {"key_file", "../" + own + ".key"}};
    return cluster_config(
        {{"inputs",
          guarded.link({{"username", "watcher"}, {"password_file", "../password"}, {"tls", tls}})}});
  };
  const auto expect_refusal = [](const Json& settings, const std::string& cause) {
    const RunningDaemon refused(settings, {}, "refused");
    EXPECT_TRUE(eventually([&] { return refused.log_text().find("Trying again") != std::string::npos; }));
    EXPECT_EQ(refused.get("/readyz").first, 503);
    EXPECT_THAT(refused.get("/readyz").second, HasSubstr(cause));
  };
  expect_refusal(config("wrong", "broker", "client"), "Authorization");
  expect_refusal(config("open-sesame", "stranger", "client"), "certificate");
  expect_refusal(config("open-sesame", "broker", "stranger"), "JetStream cannot be used");
  Json misnamed = config("open-sesame", "broker", "client");
  const std::string server = guarded.settings().servers[0];
  misnamed["inputs"][0]["servers"][0] = "localhost" + server.substr(server.rfind(':'));
  expect_refusal(misnamed, "ostname");
  EXPECT_TRUE(guarded.streams().empty());

  const RunningDaemon daemon(config("open-sesame", "broker", "client"), {}, "a");
  tell(daemon, "send troubled.csv --asset pump-1 --to " + server);
  EXPECT_TRUE(daemon.reaches(static_cast<double>(troubled().rows())));
  EXPECT_THAT(daemon.log_text(), testing::Not(HasSubstr("open-sesame")));
}

TEST(JetStream, HasThreeReplicasThoughTheClientKnowsOneServer) {
  const Workspace workspace;
  const NatsCluster cluster(3);
  NatsSettings settings = cluster.settings();
  settings.servers.resize(1);
  NatsSender(settings, 30s).send("pump-1", "{}");
  EXPECT_TRUE(eventually(
      [&] { return cluster.streams()["eigenwatch_readings"]["cluster"]["replicas"].size() >= 2; }));
}

TEST(JetStream, ASenderNeedsOnlyToPublishReadings) {
  const Workspace workspace;
  const NatsCluster broker(1, R"(authorization { users: [{ user: admin, password: a },
      { user: gateway, password: g, permissions: { publish: "eigenwatch.readings.*" } }] })");
  NatsSettings settings = broker.settings();
  for (const std::string user : {"admin", "gateway"}) {
    settings.login = {.username = user, .password = user.substr(0, 1)};
    NatsSender(settings, 5s).send("pump-1", "{}");
  }
  EXPECT_EQ(broker.streams()["eigenwatch_readings"]["state"]["messages"], 2);
}

TEST(FleetConfig, IsRefusedWithTheKeyAndTheRule) {
  const Json nats{{"type", "nats"}, {"servers", {"nats-1"}}};
  const auto error_with = [&](const Json& changes, const Json& input = Json::object()) {
    Json config = daemon_config({{"inputs", {nats}}});
    config["inputs"][0].update(input);
    config.merge_patch(changes);
    return error_of([&] { parse_config(to_text(config), "c.json", "."); });
  };
  const Json none = Json::object();
  EXPECT_EQ(error_with(none), "no error");
  EXPECT_THAT(error_with(none, {{"servers", {"nats://ana:secret@nats-1"}}}),
              testing::AllOf(HasSubstr("inputs[0].servers"), testing::Not(HasSubstr("secret"))));
  EXPECT_THAT(error_with(none, {{"name", "north.>"}}), HasSubstr("inputs[0].name"));
  EXPECT_THAT(error_with({{"inputs", {nats, zmq_link("pull", "bind", "tcp://127.0.0.1:*")}}}),
              HasSubstr("nothing beside"));
  EXPECT_THAT(error_with({{"outputs", {nats}}}), HasSubstr("go there anyway"));
  EXPECT_THAT(error_with({{"checkpoint_every", "20h"}}), HasSubstr("half of"));
}

}  // namespace
}  // namespace eigenwatch::test
