#include "tests/support/plant_fixture.h"
#include "tests/support/webhook_receiver.h"

namespace eigenwatch::test {
namespace {

class Notifications : public PlantFixture {
 protected:
  static Json with_output(const Json& output) { return daemon_config({{"outputs", {output}}}); }

  // A real one, which tells `receiver` of each alert.
  void start_alertmanager(const WebhookReceiver& receiver) {
    write(
        "alertmanager.yml",
        fmt::format(R"(route: {{receiver: test, group_by: ['...'], group_wait: 300ms, group_interval: 300ms}}
receivers: [{{name: test, webhook_configs: [{{url: '{}'}}]}}])",
                    receiver.url()));
    const File log = create("alertmanager.log");
    alertmanager_.emplace(
        std::vector<std::string>{"/usr/bin/env", "prometheus-alertmanager", "--config.file=alertmanager.yml",
                                 "--storage.path=alertmanager",
                                 "--cluster.listen-address=", "--web.listen-address=" + address_},
        &log, &log);
    ASSERT_TRUE(eventually([&] { return request("GET", "http://" + address_, "/-/ready").first == 200; }))
        << read_file("alertmanager.log");
  }

  [[nodiscard]] Json alertmanager_config() const {
    return with_output({{"type", "alertmanager"}, {"url", "http://" + address_}, {"hold", "2s"}});
  }
  [[nodiscard]] Json firing() const {
    return Json::parse(request("GET", "http://" + address_, "/api/v2/alerts").second);
  }

  static std::set<std::string> told(const WebhookReceiver& receiver, const std::string& status) {
    std::set<std::string> ids;
    for (const Json& notification : receiver.bodies()) {
      for (const Json& alert : notification["alerts"]) {
        if (alert["status"] == status) ids.insert(alert["labels"]["alert_id"]);
      }
    }
    return ids;
  }

 private:
  std::string address_ = fmt::format("127.0.0.1:{}", reserve_port());
  std::optional<ChildProcess> alertmanager_;
};

TEST_F(Notifications, AWebhookMissesNothingAcrossItsOutageAndACrash) {
  WebhookReceiver receiver;
  write("url", receiver.url() + "/hooks/s3cret-path?a=%20b\n");
  write("token", "s3cret-token\n");
  const Json config = with_output({{"type", "webhook"}, {"url_file", "url"}, {"token_file", "token"}});
  const std::vector<Json> expected = replayed("troubled.csv");
  {
    RunningDaemon daemon(config);
    feed(daemon, 0, 250);
    ASSERT_TRUE(eventually([&] {
      return receiver.posts().size() == daemon.api("events")["last"] && !receiver.posts().empty();
    }));
    receiver.status = 503;
    feed(daemon, 250, 1200);
    ASSERT_TRUE(
        eventually([&] { return receiver.refusals > 1 && daemon.api("events")["last"] == expected.size(); }));
    EXPECT_THAT(read_file("daemon.log") + daemon.get("/metrics").second + read_file("state/endpoints.json"),
                testing::Not(HasSubstr("s3cret")));

    // A reload that is refused must not cost the backlog.
    Json other = with_output({{"type", "webhook"}, {"url", receiver.url()}});
    other["inputs"] = {zmq_link("pull", "bind", "tcp://" + receiver.url().substr(7))};
    EXPECT_FALSE(daemon.reload(other));
    daemon.crash();
  }
  const RunningDaemon daemon(config);
  receiver.status = 200;
  EXPECT_TRUE(eventually([&] { return receiver.posts().size() >= expected.size(); }));
  EXPECT_EQ(receiver.bodies(), expected);
  EXPECT_EQ(receiver.posts().back().target, "/hooks/s3cret-path?a=%20b");
  EXPECT_EQ(receiver.posts().back().authorization, "Bearer s3cret-token");
}

TEST_F(Notifications, AnEventThatTheReceiverCannotTakeDoesNotBlockTheRest) {
  WebhookReceiver receiver;
  receiver.status = 422;
  const RunningDaemon daemon(with_output({{"type", "webhook"}, {"url", receiver.url()}}));
  feed(daemon, 0, 128);
  ASSERT_TRUE(eventually([&] {
    return daemon.metric(
               fmt::format(R"(eigenwatch_publish_failures_total{{output="{}"}})", daemon.output())) == 1;
  }));
  receiver.status = 200;
  feed(daemon, 128, 1200);
  EXPECT_TRUE(eventually([&] { return receiver.posts().size() == replayed("troubled.csv").size() - 1; }));
}

TEST_F(Notifications, AWebhookTrustsOnlyItsOwnAuthority) {
  make_certificate("receiver");
  const WebhookReceiver receiver("receiver");
  RunningDaemon daemon(with_output({{"type", "webhook"}, {"url", receiver.url()}}));
  feed(daemon, 0, 250);
  ASSERT_TRUE(
      eventually([] { return read_file("daemon.log").find("does not accept alerts") != std::string::npos; }));
  EXPECT_THAT(receiver.bodies(), testing::IsEmpty());
  ASSERT_TRUE(daemon.reload(
      with_output({{"type", "webhook"}, {"url", receiver.url()}, {"ca_file", "receiver.pem"}})));
  EXPECT_TRUE(eventually([&] { return !receiver.posts().empty(); }));
}

TEST_F(Notifications, AlertmanagerFiresAndResolvesAndFollowsTheShelfAndItsOwnRestart) {
  const WebhookReceiver receiver;
  start_alertmanager(receiver);
  const RunningDaemon daemon(alertmanager_config());
  feed(daemon, 0, 250);
  ASSERT_TRUE(eventually([&] { return told(receiver, "firing").size() == 1; }));
  const std::string id = audited_events()[0]["id"];
  EXPECT_EQ(firing()[0]["labels"], (Json{{"alert_id", id},
                                         {"alertname", "EigenwatchAlert"},
                                         {"asset", "pump-1"},
                                         {"cause", "sensor"},
                                         {"severity", "warning"}}));
  EXPECT_EQ(firing()[0]["annotations"]["sensor"], "TI-101");

  ask("alert shelve " + id + " --for 1h");
  EXPECT_TRUE(eventually([&] { return firing().empty() && told(receiver, "resolved").contains(id); }));
  ask("alert unshelve " + id);
  EXPECT_TRUE(eventually([&] { return firing().size() == 1; }));
  start_alertmanager(receiver);
  EXPECT_TRUE(eventually([&] { return firing().size() == 1; }));
  feed(daemon, 250, 500);
  EXPECT_TRUE(eventually([&] { return firing().empty(); }));
}

TEST_F(Notifications, AlertsThatCameAndWentWhileAlertmanagerWasAwayAreStillTold) {
  const RunningDaemon daemon(alertmanager_config());
  feed(daemon, 0, 1200);
  std::set<std::string> ids;
  for (const Json& event : replayed("troubled.csv")) ids.insert(event["id"]);
  const WebhookReceiver receiver;
  start_alertmanager(receiver);
  EXPECT_TRUE(eventually([&] { return told(receiver, "resolved") == ids && firing().empty(); }));
  EXPECT_EQ(told(receiver, "firing"), ids);
}

}  // namespace
}  // namespace eigenwatch::test
