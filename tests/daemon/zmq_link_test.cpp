#include <gmock/gmock.h>

#include <csignal>

#include "tests/support/plant_fixture.h"

namespace eigenwatch::test {
namespace {

using ZmqLink = PlantFixture;

TEST_F(ZmqLink, ASubscriberDropsALinkThatHasStalledAndConnectsAgain) {
  const RunningDaemon publisher(daemon_config());
  std::filesystem::create_directory("second");
  const Json input{{"type", "zmq"}, {"socket", "sub"}, {"connect", publisher.output()}};
  const RunningDaemon subscriber(
      daemon_config({{"inputs", {input}}, {"assets", {{"pump-1", {{"model", "../pump-1.model.json"}}}}}}), {},
      "second");
  const auto count = [&](const std::string& name) {
    return subscriber.metric(fmt::format(R"(eigenwatch_{}_total{{input="{}"}})", name, publisher.output()));
  };
  Index row = 0;
  const auto is_heard = [&] {
    const double before = count("messages");
    return eventually([&] {
      // An impossible reading and its recovery each publish an event.
      publisher.push(to_messages(
          with_fault(simulate(4, 400), {.sensor = 1, .fault = Fault::kRange, .start = 1, .length = 5}),
          "pump-1", 400 * row++));
      return count("messages") > before;
    });
  };
  ASSERT_TRUE(is_heard());
  publisher.signal(SIGSTOP);  // its kernel keeps the connection open
  EXPECT_TRUE(eventually([&] { return count("disconnections") > 0; }));
  publisher.signal(SIGCONT);
  EXPECT_TRUE(is_heard());
}

TEST_F(ZmqLink, LocalhostCanBeListenedOnAndAnotherHostNameFailsTheCheck) {
  const auto config = [](const std::string& host) {
    return daemon_config(
        {{"inputs", {{{"type", "zmq"}, {"socket", "pull"}, {"bind", "tcp://" + host + ":*"}}}},
         {"trusted_network", true}});
  };
  EXPECT_THAT(RunningDaemon(config("localhost")).input(), testing::StartsWith("tcp://127.0.0.1:"));
  write("named.json", to_text(config("plant.example")));
  EXPECT_THAT(eigenwatch("run --check --config named.json").err, testing::HasSubstr("not a host name"));
}

}  // namespace
}  // namespace eigenwatch::test
