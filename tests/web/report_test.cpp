#include "replay/report.h"

#include "io/timestamp.h"
#include "tests/support/plant_fixture.h"

namespace eigenwatch::test {
namespace {

Json data_of(const std::string& page) {
  const std::size_t start = page.find(R"(id="data">)") + 10;
  return Json::parse(page.substr(start, page.find("</script>", start) - start));
}

TEST(Trends, KeepEveryPeakInBoundedMemory) {
  const Rows noise = gaussian(3, 50'000, 1);
  for (const std::size_t longest : {std::size_t{64}, SIZE_MAX}) {
    Trend trend(1, 128, longest);
    for (Index row = 0; row < noise.rows(); ++row)
      trend.add({time_of(row), {&noise(row, 0), 1}}, {.score = static_cast<float>(noise(row, 0))}, {});
    const SampleSeries& overview = trend.overview();
    const auto stride = static_cast<Index>(trend.stride());
    ASSERT_THAT(overview.size(), testing::AllOf(testing::Ge(64), testing::Le(128)));
    for (std::size_t i = 0; i < overview.size(); ++i) {
      const Index first = row_of(overview.points[i].time) / stride * stride;
      EXPECT_EQ(overview.sample(i)[0],
                noise.middleRows(first, std::min(stride, noise.rows() - first)).maxCoeff());
    }
    EXPECT_EQ(trend.recent().points.front().time, time_of(noise.rows() - Trend::kRecent));
  }
}

TEST(Reports, ALongTroubledReplayGivesASmallPageThatKeepsASpike) {
  Monitor monitor("pump-1", plant_model());
  ReplayReport report("pump-1", plant_model(), true);
  Backtest backtest;
  Plant plant(9);
  for (Index row = 0; row < 120'000; ++row) {
    std::vector<double> values = plant.next();
    if (row > 60'000 && row % 20 == 0) values[row / 20 % 12] = 1e35;
    if (row == 31'234) values[0] += 20 * spread_of(0);
    // Otherwise each sensor's faults would merge into one alert.
    if (row > 60'000 && row % 20 == 10) monitor.suspend("Repaired.");
    const Sample sample{time_of(row), values};
    const Assessment assessment = monitor.step(sample);
    backtest.add(sample.time, 1s, assessment, monitor.events(), kNoValue);
    report.observe(sample, assessment, monitor);
    monitor.events().clear();
  }
  const std::string page = report.page(backtest, {});
  EXPECT_LT(page.size(), 10'000'000);
  const Json data = data_of(page);
  EXPECT_GT(data["raised"], 2900);
  EXPECT_GT(data["load"]["floods"], 90);
  const Json& times = data["trend"]["time"];
  const auto spike = std::ranges::find(times, Json(time_of(31'234).time_since_epoch() / 1ms));
  ASSERT_NE(spike, times.end());
  EXPECT_GT(data["trend"]["score"][spike - times.begin()], 10);
}

using Reporting = PlantFixture;

TEST_F(Reporting, ItsStatisticsAndAlertsAreThoseOfTheReplay) {
  const std::string scores =
      succeed("replay troubled.csv --model pump-1.model.json --scores - --report r.html");
  const Json data = data_of(read_file("r.html"));
  std::size_t line = 0;
  for (std::size_t row = 0; row < 1200; ++row) {
    line = scores.find('\n', line) + 1;
    const double t2 = std::stod(scores.substr(scores.find(',', line) + 1, 30));
    ASSERT_NEAR(data["trend"]["t2"][row], t2, 2e-3 * t2) << row;
  }
  const std::vector<Json> events = replayed("troubled.csv");
  ASSERT_EQ(data["alerts"].size(),
            std::ranges::count_if(events, [](const Json& event) { return event["event"] == "raised"; }));
  const Json onset = Json::parse(data["onsets"][events[0]["id"].get<std::string>()].get<std::string>());
  const std::size_t raised = row_of(*parse_time(events[0]["time"].get<std::string>()));
  EXPECT_NEAR(onset["sensors"][0]["estimates"][raised], events[0]["suspects"][0]["estimate"], 0.1);
  EXPECT_NEAR(data["health"][5]["missing"], 100.0 / 1200, 1e-9);
}

}  // namespace
}  // namespace eigenwatch::test
