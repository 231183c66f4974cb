#include "tests/support/plant_fixture.h"

namespace eigenwatch::test {
namespace {

using Backlog = PlantFixture;

TEST_F(Backlog, AssetsInTurnGetTheEventsOfAReplayInBatchesOfAnySize) {
  const std::vector<std::string> names{"pump-1", "pump-2", "pump-3"};
  std::vector<std::string> in_turn;
  Json assets;
  for (Index row = 0; row < troubled().rows(); ++row) {
    for (const std::string& name : names) {
      in_turn.push_back(messages_between(troubled(), row, row + 1, name)[0]);
      assets[name] = {{"model", "pump-1.model.json"}, {"silence", "1h"}};
    }
  }
  for (const std::size_t size : {1, 7, 1200}) {
    std::filesystem::remove_all("state");
    RunningDaemon daemon(daemon_config({{"assets", assets}}));
    std::vector<std::string> batches;
    for (std::span<const std::string> left = in_turn; !left.empty();
         left = left.subspan(std::min(size, left.size())))
      batches.push_back(fmt::format("[{}]", fmt::join(left.first(std::min(size, left.size())), ",")));
    daemon.push(batches);
    ASSERT_TRUE(daemon.reaches(static_cast<double>(troubled().rows()), names.back()));
    daemon.stop();
    for (const std::string& name : names) {
      const std::string alone = "replay troubled.csv --model pump-1.model.json --alerts - --asset " + name;
      EXPECT_EQ(by_asset(audited_events())[name], by_asset(json_lines(succeed(alone))).at(name))
          << name << " in batches of " << size;
    }
  }
}

}  // namespace
}  // namespace eigenwatch::test
