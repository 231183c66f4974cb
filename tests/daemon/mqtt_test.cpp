#include <gmock/gmock.h>
#include <mosquitto.h>
#include <sparkplug.pb.h>

#include <csignal>

#include "tests/support/messages.h"
#include "tests/support/nats_cluster.h"
#include "tests/support/running_daemon.h"
#include "transport/mqtt/mqtt_endpoints.h"

namespace eigenwatch::test {
namespace {

using testing::HasSubstr;

// A real Mosquitto on loopback, which keeps its sessions across a restart.
class Mqtt : public testing::Test {
 protected:
  Mqtt() { fit_plant(); }

  void start_broker(const std::string& settings = "allow_anonymous true\n") {
    write("broker.conf",
          fmt::format(
              "user root\npersistence true\nmax_queued_messages 0\nlog_type all\nlistener {} 127.0.0.1\n{}",
              port_, settings));
    const File log = create("broker.log");
    broker_.emplace(std::vector<std::string>{"/usr/sbin/mosquitto", "-c", "broker.conf"}, &log, &log);
    ASSERT_TRUE(broker_says(" running")) << read_file("broker.log");
  }

  void stop_broker() {
    broker_->signal(SIGTERM);
    broker_->wait();
  }

  static bool broker_says(const std::string& text) {
    return eventually([&] { return read_file("broker.log").find(text) != std::string::npos; });
  }

  [[nodiscard]] Json input(const Json& more = Json::object()) const {
    Json settings{{"type", "mqtt"}, {"host", "127.0.0.1"}, {"port", port_}, {"topics", {"plant/#"}}};
    settings.update(more);
    return Json::array({settings});
  }

  [[nodiscard]] MqttSettings client(const std::string& id) const { return {.port = port_, .client_id = id}; }

  // A topic a tag, never further ahead of the daemon than the client's own queue allows.
  static void publish_tags(Output& gateway, const Rows& rows) {
    for_each_reading(rows, [&](auto tag, auto time, double value, bool good) {
      const std::string payload =
          to_text({{"time", time}, {"value", value}, {"quality", good ? "Good" : "Bad"}});
      ASSERT_TRUE(eventually([&] { return gateway.publish("plant/pump-1/" + tag, payload); }));
    });
  }

  [[nodiscard]] int port() const { return port_; }

 private:
  Workspace workspace_;
  int port_ = reserve_port();
  std::optional<ChildProcess> broker_;
};

TEST_F(Mqtt, TagsInAndAlertsOutEqualAReplay) {
  start_broker();
  const auto listener = open_mqtt_input(client("listener"), {"eigenwatch/alerts/pump-1/#"}, true);
  const RunningDaemon daemon(daemon_config(
      {{"inputs", input()}, {"outputs", {{{"type", "mqtt"}, {"host", "127.0.0.1"}, {"port", port()}}}}}));
  ASSERT_TRUE(broker_says("SUBACK to eigenwatch") && broker_says("SUBACK to listener"));
  const auto gateway = open_mqtt_output(client("gateway"));
  publish_tags(*gateway, troubled_plant());

  write("troubled.csv", to_csv(troubled_plant()));
  const std::vector<Json> expected = replayed("troubled.csv");
  std::vector<Json> heard;
  eventually([&] {
    listener->receive(
        100, [&](const ReceivedMessage& delivery) { heard.push_back(Json::parse(delivery.payload)); });
    return heard.size() >= expected.size();
  });
  EXPECT_EQ(heard, expected);
}

TEST_F(Mqtt, FindsALateBrokerAndOutlivesItsRestart) {
  const RunningDaemon daemon(daemon_config({{"inputs", input()}}));
  start_broker();
  ASSERT_TRUE(broker_says("SUBACK to eigenwatch"));
  const std::vector<std::string> messages = to_messages(simulate(4, 20));
  const auto gateway = open_mqtt_output(client("gateway"));
  for (std::size_t i = 0; i < 10; ++i) gateway->publish("plant/all", messages[i]);
  ASSERT_TRUE(daemon.reaches(10));
  ASSERT_TRUE(
      broker_says("Mid: 10, RC:0"));  // the daemon's last acknowledgement, or it would get that one again
  stop_broker();
  for (std::size_t i = 10; i < 20; ++i) gateway->publish("plant/all", messages[i]);
  start_broker();
  EXPECT_TRUE(daemon.reaches(20));
}

TEST_F(Mqtt, EventsWaitInTheAuditLogForABrokerThatIsAwayAcrossACrash) {
  start_broker();
  auto listener = open_mqtt_input(client("listener"), {"eigenwatch/#"}, true);
  ASSERT_TRUE(broker_says("SUBACK to listener"));
  stop_broker();
  const Json config =
      daemon_config({{"outputs", {{{"type", "mqtt"}, {"host", "127.0.0.1"}, {"port", port()}}}}});
  write("troubled.csv", to_csv(troubled_plant()));
  const std::vector<Json> expected = replayed("troubled.csv");
  const std::string backlog =
      fmt::format(R"(eigenwatch_output_backlog{{output="mqtt://127.0.0.1:{}"}})", port());
  RunningDaemon first(config);
  first.push(to_messages(troubled_plant()));
  ASSERT_TRUE(eventually([&] { return first.metric(backlog) == static_cast<double>(expected.size()); }));
  first.crash();

  const RunningDaemon second(config);
  start_broker();
  std::vector<Json> heard;
  eventually([&] {
    listener->receive(
        100, [&](const ReceivedMessage& delivery) { heard.push_back(Json::parse(delivery.payload)); });
    return heard.size() >= expected.size() && second.metric(backlog) == 0;
  });
  EXPECT_EQ(heard, expected);
}

TEST_F(Mqtt, ARetainedMessageIsNotNew) {
  start_broker();
  const std::string old = to_messages(simulate(4, 1))[0];
  mosquitto_lib_init();
  const std::unique_ptr<mosquitto, decltype(&mosquitto_destroy)> gateway(
      mosquitto_new(nullptr, true, nullptr), mosquitto_destroy);
  ASSERT_EQ(mosquitto_connect(gateway.get(), "127.0.0.1", port(), 30), MOSQ_ERR_SUCCESS);
  mosquitto_publish(gateway.get(), nullptr, "plant/all", static_cast<int>(old.size()), old.data(), 0, true);
  ASSERT_TRUE(broker_says("Received PUBLISH"));
  const RunningDaemon daemon(daemon_config({{"inputs", input()}}));
  EXPECT_TRUE(eventually([&] { return daemon.rejected("retained") == 1; }));
  EXPECT_TRUE(daemon.reaches(0));
}

TEST_F(Mqtt, DoesNotScoreItsOwnOutput) {
  start_broker();
  const RunningDaemon daemon(
      daemon_config({{"inputs", input({{"topics", {"#"}}})},
                     {"outputs", {{{"type", "mqtt"}, {"host", "127.0.0.1"}, {"port", port()}}}},
                     {"assets", {{"pump-1", {{"model", "pump-1.model.json"}, {"publish_values", true}}}}}}));
  ASSERT_TRUE(broker_says("SUBACK to eigenwatch"));
  const auto gateway = open_mqtt_output(client("gateway"));
  gateway->publish("plant/all", to_messages(simulate(4, 1))[0]);
  const std::string received =
      fmt::format(R"(eigenwatch_messages_total{{input="mqtt://127.0.0.1:{}"}})", port());
  ASSERT_TRUE(eventually([&] { return daemon.metric(received) >= 2; }));
  gateway->publish("plant/all", "{");
  ASSERT_TRUE(eventually([&] { return daemon.rejected("invalid_json") == 1; }));
  EXPECT_TRUE(daemon.reaches(1));
  EXPECT_EQ(daemon.metric(received), 3);
}

TEST_F(Mqtt, AnInputKeepsItsSessionWhereverItIsListedAndDropsRemovedTopics) {
  start_broker();
  const Json other = input({{"topics", {"other/#"}}})[0];
  {
    RunningDaemon first(daemon_config({{"inputs", input({{"topics", {"plant/#", "old/#"}}})}}));
    ASSERT_TRUE(broker_says("1 old/#"));
    first.stop();
  }
  const std::vector<std::string> messages = to_messages(simulate(4, 3));
  const auto gateway = open_mqtt_output(client("gateway"));
  gateway->publish("plant/all", messages[0]);
  gateway->publish("old/all", messages[1]);
  ASSERT_TRUE(broker_says("PUBACK to gateway (m2"));
  const RunningDaemon second(daemon_config({{"inputs", {other, input()[0]}}}));
  EXPECT_TRUE(broker_says("UNSUBACK"));
  gateway->publish("plant/all", "{");
  ASSERT_TRUE(eventually([&] { return second.rejected("invalid_json") == 1; }));
  EXPECT_TRUE(second.reaches(1));
}

TEST_F(Mqtt, AnEventThatTheBrokerDeniesWaitsUntilItIsAllowed) {
  write("acl", "topic read #\n");
  start_broker("allow_anonymous true\nacl_file acl\n");
  const RunningDaemon daemon(
      daemon_config({{"outputs", {{{"type", "mqtt"}, {"host", "127.0.0.1"}, {"port", port()}}}}}));
  daemon.push(to_messages(troubled_plant()));
  const std::string backlog =
      fmt::format(R"(eigenwatch_output_backlog{{output="mqtt://127.0.0.1:{}"}})", port());
  ASSERT_TRUE(daemon.logs("the broker denies publishing"));
  EXPECT_GT(daemon.metric(backlog), 0);
  stop_broker();
  start_broker();
  EXPECT_TRUE(eventually([&] { return daemon.metric(backlog) == 0; }));
}

// A NATS server speaks MQTT 3.1.1 alone, and refuses what its permissions do not allow.
TEST_F(Mqtt, FallsBackToTheOlderVersionAndReportsARefusedSubscription) {
  const auto settings = [&](const std::string& denied) {
    return fmt::format(
        "mqtt {{ listen: 127.0.0.1:{} }}\nno_auth_user: u\n"
        "authorization {{ users: [{{ user: u, password: p, permissions: {{ subscribe: {{ deny: \"{}\" }} }} "
        "}}] }}",
        port(), denied);
  };
  std::optional<NatsCluster> broker(std::in_place, 1, settings("secret.*"));
  const RunningDaemon daemon(daemon_config({{"inputs", input({{"topics", {"plant/#", "secret/a"}}})}}));
  // The alert may be published before any subscriber has connected.
  const auto has_audited = [](std::size_t count) {
    return eventually([&] { return audited_events().size() >= count; });
  };
  ASSERT_TRUE(has_audited(1)) << daemon.log_text();
  EXPECT_THAT(audited_events()[0]["summary"].get<std::string>(),
              HasSubstr("refuses the subscription to secret/a"));
  EXPECT_THAT(daemon.log_text(), HasSubstr("with MQTT 3.1.1"));
  EXPECT_TRUE(eventually([&] { return daemon.get("/readyz").first == 503; }));
  broker.emplace(1, settings("nothing"));
  ASSERT_TRUE(has_audited(2));
  EXPECT_EQ(audited_events()[1]["event"], "cleared");
  EXPECT_TRUE(eventually([&] { return daemon.get("/readyz").first == 200; }));
}

TEST_F(Mqtt, ASparkplugNodeIsAskedForItsBirthAndThenScored) {
  start_broker();
  const RunningDaemon daemon(daemon_config({{"inputs", input({{"topics", {"spBv1.0/#"}}})}}));
  ASSERT_TRUE(broker_says("SUBACK to eigenwatch"));
  const auto node = open_mqtt_output(client("node"));
  const Rows rows = simulate(4, 6);
  for (Index row = 0; row < rows.rows(); ++row) {
    sparkplug::Payload payload;
    payload.set_seq(row);
    payload.set_timestamp(time_of(row).time_since_epoch() / 1ms);
    for (Index sensor = 0; sensor < rows.cols(); ++sensor) {
      sparkplug::Metric& metric = *payload.add_metrics();
      if (row == 1) metric.set_name(plant_names()[sensor]);
      metric.set_alias(sensor);
      metric.set_double_value(rows(row, sensor));
    }
    node->publish(fmt::format("spBv1.0/plant/{}/edge/pump-1", row == 1 ? "DBIRTH" : "DDATA"),
                  payload.SerializeAsString());
    if (row > 0) continue;
    ASSERT_TRUE(broker_says("'spBv1.0/plant/NCMD/edge'"));
  }
  EXPECT_TRUE(daemon.reaches(5));
}

TEST_F(Mqtt, UsesTlsAndCredentialsAndTrustsNoOtherCertificate) {
  make_certificate("broker");
  make_certificate("stranger");
  execute({"/usr/bin/env", "mosquitto_passwd", "-b", "-c", "users", "watcher", "open-sesame"});
  start_broker("certfile broker.pem\nkeyfile broker.key\npassword_file users\n");
  const auto config = [&](const std::string& password, const std::string& authority) {
    write("password", password + "\n");
    return daemon_config({{"inputs", input({{"username", "watcher"},
                                            {"password_file", "password"},
                                            {"tls", {{"ca_file", authority}}}})}});
  };
  for (const auto& [password, authority] :
       {std::pair{"wrong", "broker.pem"}, {"open-sesame", "stranger.pem"}}) {
    const RunningDaemon refused(config(password, authority));
    EXPECT_TRUE(eventually([] { return read_file("daemon.log").find("Trying again") != std::string::npos; }));
    EXPECT_THAT(read_file("broker.log"), testing::Not(HasSubstr("SUBACK")));
  }

  const RunningDaemon daemon(config("open-sesame", "broker.pem"));
  ASSERT_TRUE(broker_says("SUBACK to eigenwatch"));
  const auto gateway = open_mqtt_output(
      {.port = port(),
       .client_id = "gateway",
       .login = {.username = "watcher", .password = "open-sesame", .tls = true, .ca_file = "broker.pem"}});
  publish_tags(*gateway, simulate(4, 5));
  EXPECT_TRUE(daemon.reaches(5));
  EXPECT_THAT(read_file("daemon.log"), testing::Not(HasSubstr("open-sesame")));
}

}  // namespace
}  // namespace eigenwatch::test
