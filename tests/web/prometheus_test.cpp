#include <regex>

#include "tests/support/nats_cluster.h"
#include "tests/support/plant_fixture.h"
#include "tests/support/webhook_receiver.h"

namespace eigenwatch::test {
namespace {

class Prometheus : public PlantFixture {
 protected:
  static Path shipped(const std::string& name) {
    return Path(EIGENWATCH_SOURCE) / "config/monitoring" / name;
  }

  static Json query(const std::string& server, const std::string& expression) {
    std::string form = "query=";
    for (const char c : expression) form += fmt::format("%{:02x}", c);
    const auto [status, body] = request("POST", server, "/api/v1/query", form);
    return status == 200 ? Json::parse(body)["data"]["result"] : Json::array();
  }
};

TEST_F(Prometheus, TheRulesPassTheirTestsAndTheMetricsItsConventions) {
  const Path tests = EIGENWATCH_SOURCE "/tests/web/rules_test.yml";
  const Finished tested = execute({"/usr/bin/env", "promtool", "test", "rules", tests});
  EXPECT_EQ(tested.status, 0) << tested.out << tested.err;
  const WebhookReceiver receiver;
  const RunningDaemon daemon(daemon_config({{"outputs", {{{"type", "webhook"}, {"url", receiver.url()}}}}}));
  feed(daemon, 0, 250);
  ASSERT_TRUE(eventually([&] { return !receiver.posts().empty(); }));
  const NatsCluster broker(1);
  const RunningDaemon member(daemon_config({{"inputs", broker.link()},
                                            {"assets", {{"pump-1", {{"model", "../pump-1.model.json"}}}}}}),
                             {}, "member");
  ASSERT_TRUE(eventually([&] { return member.metric(R"(eigenwatch_asset_held{asset="pump-1"})") == 1; }));
  std::string metrics;
  for (const RunningDaemon* one : {&daemon, &member}) {
    const std::string own = one->get("/metrics").second;
    const Finished checked = execute({"/usr/bin/env", "promtool", "check", "metrics"}, own);
    EXPECT_EQ(checked.status, 0) << checked.err;
    metrics += own;
  }

  // The rules use no metric that is not there, and the manual leaves out none that is.
  const std::string rules = read_file(shipped("rules.yml"));
  const std::regex used("eigenwatch_\\w+");
  for (std::sregex_iterator name(rules.begin(), rules.end(), used), end; name != end; ++name)
    EXPECT_THAT(metrics, HasSubstr("# TYPE " + name->str() + ' '));
  const std::string manual = read_file(EIGENWATCH_SOURCE "/docs/monitoring.md");
  const std::regex served("# TYPE eigenwatch_(\\w+)");
  for (std::sregex_iterator name(metrics.begin(), metrics.end(), served), end; name != end; ++name)
    EXPECT_NE(manual.find('`' + name->str(1) + '`'), std::string::npos) << name->str(1);
}

TEST_F(Prometheus, AScrapeGetsTheWorstScoreSinceTheLast) {
  const RunningDaemon daemon;
  Rows rows = simulate(4, 100);
  rows(20, 0) += 20 * spread_of(0);
  daemon.push(to_messages(rows));
  ASSERT_TRUE(eventually([&] { return status(daemon)["samples"] == 100; }));
  EXPECT_GT(daemon.metric(R"(eigenwatch_score_peak{asset="pump-1"})"), 10);
  EXPECT_LT(daemon.metric(R"(eigenwatch_score_peak{asset="pump-1"})"), 1);
}

TEST_F(Prometheus, EveryQueryOfTheDashboardHasData) {
  const WebhookReceiver receiver;
  const RunningDaemon daemon(daemon_config({{"outputs", {{{"type", "webhook"}, {"url", receiver.url()}}}}}));
  std::string config = read_file(shipped("prometheus.yml"));
  config.replace(config.find("127.0.0.1:9560"), 14, daemon.http().substr(7))
      .replace(config.find("15s"), 3, "200ms");
  write("prometheus.yml", config);
  std::filesystem::copy(shipped("rules.yml"), ".");
  const std::string address = fmt::format("127.0.0.1:{}", reserve_port());
  const File log = create("prometheus.log");
  const ChildProcess server({"/usr/bin/env", "prometheus", "--config.file=prometheus.yml",
                             "--storage.tsdb.path=tsdb", "--web.listen-address=" + address},
                            &log, &log);
  ASSERT_TRUE(eventually([&] { return !query("http://" + address, "eigenwatch_build_info").empty(); }))
      << read_file("prometheus.log");
  feed(daemon, 0, 250);

  int queries = 0;
  const Json dashboard = Json::parse(read_file(shipped("grafana-dashboard.json")));
  for (const Json& panel : dashboard["panels"]) {
    for (const Json& target : panel["targets"]) {
      std::string expression =
          std::regex_replace(target["expr"].get<std::string>(), std::regex("\\$(instance|asset)"), ".*");
      // The fallback for missing data is removed, so that it cannot pass for data.
      expression = std::regex_replace(std::regex_replace(expression, std::regex("\\$__rate_interval"), "1m"),
                                      std::regex(" or vector\\(0\\)"), "");
      ASSERT_TRUE(eventually([&] {
        const Json result = query("http://" + address, expression);
        return !result.empty() && result[0]["value"][1] != "NaN";
      })) << expression;
      ++queries;
    }
  }
  EXPECT_GT(queries, 20);
}

}  // namespace
}  // namespace eigenwatch::test
