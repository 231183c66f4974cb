#include "io/settings/secret.h"
#include "tests/support/plant_fixture.h"

namespace eigenwatch::test {
namespace {

class Admission : public PlantFixture {
 protected:
  Admission() {
    for (const std::string name : {"daemon", "gateway", "stranger"}) succeed("keygen curve " + name);
  }

  static Json guarded(const std::vector<std::string>& allowed, const std::string& input) {
    Json config = daemon_config({{"inputs", {zmq_link("pull", "bind", input)}}});
    for (const char* side : {"inputs", "outputs"})
      config[side][0]["curve"] = {{"secret_key_file", "daemon.key"}, {"allow", allowed}};
    return config;
  }

  static ZmqSettings as(const std::string& who, const std::string& socket, const std::string& endpoint) {
    return {socket, false, endpoint,
            CurveSettings{read_curve_key(who + ".key"), {}, read_curve_key("daemon.pub")}};
  }
};

TEST_F(Admission, OnlyAllowedKeysSendAndSubscribe) {
  RunningDaemon daemon(guarded({"gateway.pub"}, reserve_endpoint()));
  const auto allowed = open_zmq_input(as("gateway", "sub", daemon.output()), {});
  const auto stranger = open_zmq_input(as("stranger", "sub", daemon.output()), {});
  const std::string send = "send troubled.csv --asset pump-1 --to " + daemon.input();
  EXPECT_THAT(eigenwatch(send + " --wait 2s").err, HasSubstr("needs keys"));
  EXPECT_THAT(eigenwatch(send + " --wait 2s --key stranger.key --daemon-key daemon.pub").err,
              HasSubstr("does not accept"));
  EXPECT_TRUE(daemon.reaches(0));
  EXPECT_GT(daemon.metric("eigenwatch_connections_refused_total"), 0);

  succeed(send + " --key gateway.key --daemon-key daemon.pub");
  const auto ignore = [](const ReceivedMessage&) {};
  EXPECT_TRUE(eventually([&] { return allowed->receive(100, ignore) > 0; }));
  EXPECT_EQ(stranger->receive(100, ignore), 0);
  EXPECT_THAT(daemon.published(), testing::IsEmpty());
}

TEST_F(Admission, AReloadAddsAKeyWithoutABreakAndShutsOneOut) {
  const std::string input = reserve_endpoint();
  RunningDaemon daemon(guarded({"gateway.pub"}, input));
  ZmqSender gateway(as("gateway", "push", input), 20s);
  ASSERT_TRUE(daemon.reload(guarded({"gateway.pub", "stranger.pub"}, input)));
  gateway.send("", messages_between(troubled(), 0, 1)[0]);
  ZmqSender newcomer(as("stranger", "push", input), 20s);
  ASSERT_TRUE(daemon.reaches(1));
  newcomer.send("", messages_between(troubled(), 1, 2)[0]);
  EXPECT_TRUE(daemon.reaches(2));
  gateway.finish();  // which throws if it was ever cut off

  ASSERT_TRUE(daemon.reload(guarded({"gateway.pub"}, input)));
  EXPECT_TRUE(eventually([&] { return daemon.metric("eigenwatch_connections_refused_total") > 0; }));
}

TEST_F(Admission, AConnectingInputProvesItselfToTheGateway) {
  const std::string endpoint = reserve_endpoint();
  Json input = zmq_link("pull", "connect", endpoint);
  input["curve"] = {{"secret_key_file", "daemon.key"}, {"server_key_file", "gateway.pub"}};
  const RunningDaemon daemon(daemon_config({{"inputs", {input}}}));
  succeed("send troubled.csv --asset pump-1 --bind --key gateway.key --daemon-key daemon.pub --to " +
          endpoint);
  EXPECT_TRUE(daemon.reaches(1200));
}

TEST_F(Admission, ActionsNeedTheApiTokenAndOtherSitesCannotRead) {
  const RunningDaemon daemon;
  EXPECT_EQ(
      daemon.post("/api/actions", R"({"action":"retire","asset":"pump-1","sensor":"TI-101","by":"test"})"),
      401);
  EXPECT_THAT(audit_records("action"), testing::IsEmpty());
  for (const char* path : {"/metrics", "/api/assets", "/api/events"}) {
    EXPECT_EQ(daemon.get(path, {{"Host", "localhost:9560"}}).first, 200);
    EXPECT_EQ(daemon.get(path, {{"Host", "localhost.example:9560"}}).first, 403);
  }
}

TEST_F(Admission, ATokenFromACredentialGuardsAllReadingAndIsNeverShown) {
  std::filesystem::create_directory("credentials");
  succeed("keygen secret credentials/reader");
  succeed("keygen secret credentials/audit");
  const std::string token = read_secret("credentials/reader");
  RunningDaemon daemon(daemon_config({{"http", {{"token_file", "credential:reader"}}},
                                      {"audit", {{"key_file", "credential:audit"}}}}),
                       {"/usr/bin/env", "CREDENTIALS_DIRECTORY=credentials"});
  for (const char* path : {"/metrics", "/api/assets", "/api/events"}) {
    EXPECT_EQ(daemon.get(path).first, 401);
    EXPECT_EQ(daemon.get(path, {{"Authorization", "Bearer " + token}}).first, 200);
  }
  EXPECT_EQ(daemon.get("/healthz").first, 200);
  EXPECT_THAT(ask("asset status"), HasSubstr("pump-1"));
  EXPECT_THAT(ask("run --check"), HasSubstr("sound"));
  daemon.stop();
  EXPECT_THAT(succeed("audit verify state --key credentials/audit"), HasSubstr("signed with the key"));
  for (const char* file : {"credentials/reader", "credentials/audit", "state/api-token"})
    EXPECT_THAT(read_file("daemon.log") + succeed("audit show state"),
                testing::Not(HasSubstr(read_secret(file))));
}

TEST_F(Admission, StateIsPrivateAndNamesStayText) {
  const std::string name = "../../\x1b[2J\"up\"\nERROR";
  RunningDaemon daemon(
      daemon_config({{"record", true}, {"assets", {{name, {{"model", "pump-1.model.json"}}}}}}));
  daemon.push(messages_between(troubled(), 0, 250, name));
  ASSERT_TRUE(daemon.reaches(250, "../../\x1b[2J\\\"up\\\"\\nERROR") && daemon.publishes(1));
  const std::string shown = ask("asset status") + read_file("daemon.log") + succeed("audit show state");
  daemon.stop();
  EXPECT_THAT(shown, testing::Not(testing::AnyOf(HasSubstr("\x1b"), HasSubstr("\nERROR"))));
  const auto others = std::filesystem::perms::group_all | std::filesystem::perms::others_all;
  EXPECT_EQ(std::filesystem::status("state").permissions() & others, std::filesystem::perms::none);
  for (const auto& entry : std::filesystem::recursive_directory_iterator("state")) {
    EXPECT_EQ(entry.status().permissions() & others, std::filesystem::perms::none) << entry;
    EXPECT_THAT(entry.path().string(), testing::MatchesRegex("[a-z0-9./-]*"));
  }
}

}  // namespace
}  // namespace eigenwatch::test
