#include <zmq.hpp>

#include "tests/support/plant_fixture.h"

namespace eigenwatch::test {
namespace {

class PastTheLimits : public PlantFixture {
 protected:
  static std::string message_of(const std::string& asset, const std::string& values) {
    return fmt::format(R"({{"asset":"{}","time":1772323200,"values":{{{}}}}})", asset, values);
  }
};

TEST_F(PastTheLimits, GoodMessagesFlowOnAfterEachRefusalOnEverySocket) {
  for (const auto& [kind, attach] :
       {std::pair{"pull", "bind"}, {"pull", "connect"}, {"sub", "bind"}, {"sub", "connect"}}) {
    std::filesystem::remove_all("state");
    const std::string endpoint = reserve_endpoint();
    const RunningDaemon daemon(
        daemon_config({{"inputs", {zmq_link(kind, attach, endpoint)}}, {"outputs", nullptr}}));
    zmq::context_t context;
    zmq::socket_t gateway(context,
                          kind == std::string("pull") ? zmq::socket_type::push : zmq::socket_type::pub);
    gateway.set(zmq::sockopt::linger, 0);
    attach == std::string("bind") ? gateway.connect(endpoint) : gateway.bind(endpoint);
    Index row = 0;
    const auto flows = [&] {
      const double before = daemon.metric(R"(eigenwatch_last_sample_timestamp_seconds{asset="pump-1"})");
      return eventually([&] {
        ++row;
        gateway.send(zmq::buffer(to_messages(troubled().row(row % 100), "pump-1", row)[0]),
                     zmq::send_flags::dontwait);
        return daemon.metric(R"(eigenwatch_last_sample_timestamp_seconds{asset="pump-1"})") > before;
      });
    };
    ASSERT_TRUE(flows());
    for (const auto& [message, reason] :
         {std::pair{std::string((1 << 20) + 1, ' '), "too_large"},
          {std::string(33, '[') + '1' + std::string(33, ']'), "too_deep"},
          {message_of(std::string(257, 'a'), R"("a":1)"), "unknown_asset"},
          {message_of("pump-1", '"' + std::string(257, 'a') + R"(":1)"), "unknown_sensors"}}) {
      gateway.send(zmq::buffer(message));
      EXPECT_TRUE(eventually([&, reason = reason] { return daemon.rejected(reason) == 1; })) << reason;
      EXPECT_TRUE(flows()) << kind << attach << reason;
    }
    gateway.send(zmq::buffer(std::string(20 << 20, ' ')));
    const std::string cuts = fmt::format(R"(eigenwatch_disconnections_total{{input="{}"}})", endpoint);
    EXPECT_TRUE(eventually([&] { return daemon.metric(cuts) == 1; }) && flows()) << kind << attach;
  }
}

TEST_F(PastTheLimits, UnknownNamesAddNoSeriesRecordsOrJournalLines) {
  RunningDaemon daemon;
  const auto footprint = [&](int first) {
    std::vector<std::string> messages;
    for (int i = first; i < first + 3000; ++i) {
      messages.push_back(message_of(fmt::format("asset-{}", i), R"("a":1)"));
      messages.push_back(message_of("pump-1", fmt::format(R"("sensor-{}":1)", i)));
    }
    daemon.push(messages);
    EXPECT_TRUE(eventually([&] { return daemon.rejected("unknown_sensors") == first + 3000; }));
    EXPECT_TRUE(daemon.logs("(unknown_asset)") && daemon.logs("(unknown_sensors)"));
    return std::tuple(std::ranges::count(daemon.get("/metrics").second, '\n'), read_file("daemon.log"),
                      succeed("audit show state"));
  };
  const auto before = footprint(0);
  EXPECT_EQ(footprint(3000), before);
}

TEST_F(PastTheLimits, ALearningAssetTakesNoMoreThanTheMostSensors) {
  const RunningDaemon daemon(learning_config(100));
  std::vector<std::string> members;
  for (int i = 0; i < 2010; ++i) members.push_back(fmt::format(R"("s{}":1)", i));
  daemon.push({message_of("pump-1", fmt::format("{}", fmt::join(members, ",")))});
  EXPECT_TRUE(eventually([&] { return daemon.metric("eigenwatch_readings_unmatched_total") == 10; }));
  // Nor do they keep its own out.
  Index row = 0;
  EXPECT_TRUE(eventually([&] {
    row += 50;
    daemon.push(to_messages(simulate(row, 50), "pump-1", row));
    return status(daemon)["model"].is_string();
  }));
  EXPECT_EQ(daemon.api("asset?name=pump-1")["sensors"].size(), 12);
}

TEST_F(PastTheLimits, AConfigWithTooManyAssetsOrTooLongANameIsRefused) {
  Json::object_t assets;
  for (int i = 0; i <= 10000; ++i) assets.emplace_back(std::to_string(i), Json{{"learn", true}});
  Json config = daemon_config();
  config["assets"] = assets;
  write("many.json", to_text(config));
  EXPECT_THAT(eigenwatch("run --check --config many.json").err, HasSubstr("assets may have at most 10000"));
  write("long.json", to_text(daemon_config({{"assets", {{std::string(257, 'a'), {{"learn", true}}}}}})));
  EXPECT_THAT(eigenwatch("run --check --config long.json").err, HasSubstr("1 to 256 bytes"));
}

}  // namespace
}  // namespace eigenwatch::test
