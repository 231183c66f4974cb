#pragma once

#include "tests/support/nats_cluster.h"
#include "tests/support/plant_fixture.h"

namespace eigenwatch::test {

// One broker, and daemons that each have a folder in the workspace.
class ClusterFixture : public PlantFixture {
 protected:
  // `changes` is a JSON merge patch.
  [[nodiscard]] Json cluster_config(const Json& changes = Json::object()) const {
    Json config = daemon_config({{"inputs", broker_.link()},
                                 {"outputs", nullptr},
                                 {"assets", {{"pump-1", {{"model", "../pump-1.model.json"}}}}}});
    config.merge_patch(changes);
    return config;
  }

  static bool comes_to_hold(const RunningDaemon& daemon, std::size_t assets = 1) {
    return eventually([&] { return daemon.api("assets")["assets"].size() == assets; });
  }

  void publish(const std::vector<std::string>& messages, const std::string& feed = "pump-1") const {
    NatsSender sender(broker_.settings(), 30s);
    for (const std::string& message : messages) sender.send(feed, message);
  }

  void expect_events_of_replay() const {
    const std::vector<Json> expected = replayed("troubled.csv");
    EXPECT_TRUE(eventually([&] { return broker_.events().size() >= expected.size(); }));
    EXPECT_EQ(by_asset(broker_.events()), by_asset(expected));
  }

  static std::string tell(const RunningDaemon& daemon, const std::string& command) {
    return succeed(command + " --config " + daemon.config_file());
  }

  NatsCluster& broker() { return broker_; }

 private:
  NatsCluster broker_{1};
};

}  // namespace eigenwatch::test
