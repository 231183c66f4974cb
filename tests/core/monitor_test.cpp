#include <gmock/gmock.h>

#include "core/monitor/state.h"
#include "core/train/revision.h"
#include "tests/support/allocation_count.h"
#include "tests/support/plant_data.h"

namespace eigenwatch::test {
namespace {

using testing::HasSubstr;

Rows eventful_rows() {
  Rows rows =
      simulate(40, 900, [](Plant& plant, Index row) { plant.set_leak(row > 600 && row < 700 ? 1 : 0); });
  rows = with_fault(rows, {.sensor = 0, .fault = Fault::kDrift, .size = 3, .start = 100, .length = 200});
  return with_fault(rows, {.sensor = 5, .fault = Fault::kMissing, .start = 250, .length = 150});
}

std::size_t allocations_in_scoring(const std::shared_ptr<const PreparedModel>& model, const Rows& rows) {
  constexpr Index kWarmUp = 100;
  Monitor monitor("pump-1", model);
  watch(monitor, rows.topRows(kWarmUp));
  const std::size_t before = allocation_count();
  for (Index row = kWarmUp; row < rows.rows(); ++row) {
    monitor.step({time_of(row), {rows.row(row).data(), static_cast<std::size_t>(rows.cols())}});
    monitor.pca_statistics();
  }
  return allocation_count() - before;
}

TEST(Monitor, ScoringAllocatesNothing) {
  const std::size_t before = allocation_count();
  EXPECT_EQ(gaussian(1, 100, 100).size(), 10'000);
  ASSERT_GT(allocation_count(), before) << "Eigen's allocations must count too";

  EXPECT_EQ(allocations_in_scoring(plant_model(), simulate(2, 600)), 0);
  const auto two_modes = prepare(
      train(simulate(1, 4000, [](Plant& plant, Index row) { plant.set_load(row / 500 % 2 * 30.0); })));
  ASSERT_EQ(two_modes->modes.size(), 2);
  EXPECT_EQ(allocations_in_scoring(two_modes, simulate(2, 600)), 0);
}

TEST(Monitor, ASavedStateGoesOnAsIfNeverStopped) {
  const Rows rows = eventful_rows();
  const std::string whole = watch(rows).story();
  ASSERT_THAT(whole, HasSubstr("process"));
  for (Index cut = 90; cut < 900; cut += 85) {
    Monitor first("pump-1", plant_model());
    const std::string start = watch(first, rows.topRows(cut)).story();
    Monitor second("pump-1", plant_model());
    second.restore(first.state());
    EXPECT_EQ(start + watch(second, rows.bottomRows(900 - cut), cut).story(), whole) << cut;
  }
}

TEST(Monitor, OneSpikeIsAnomalousButNoAlert) {
  for (std::size_t sensor = 0; sensor < 12; ++sensor) {
    const Outcome outcome =
        watch(with_fault(simulate(sensor, 200), {.sensor = sensor, .size = 30, .start = 100, .length = 1}));
    EXPECT_TRUE(outcome.assessments[100].anomalous);
    EXPECT_EQ(outcome.story(), "");
  }
}

TEST(Monitor, AFaultThatComesAndGoesDoesNotChatter) {
  Rows rows = simulate(3, 1000);
  for (Index start = 100; start < 900; start += 25)
    rows = with_fault(rows, {.sensor = 2, .size = 2, .start = start, .length = 10});
  const Outcome outcome = watch(rows);
  EXPECT_THAT(outcome.alerts().size(), testing::AllOf(testing::Ge(1), testing::Le(2))) << outcome.story();
}

TEST(Monitor, NoReadingCanBlindIt) {
  for (const double absurd : {3.4e38, -1.7e308, static_cast<double>(INFINITY), 1e12}) {
    Rows rows = with_fault(simulate(4, 400), {.sensor = 8, .size = 1, .start = 200});
    rows(100, 3) = absurd;
    const Outcome outcome = watch(rows);
    ASSERT_EQ(outcome.alerts().size(), 2) << outcome.story();
    EXPECT_EQ(outcome.alerts()[0].suspects[0].fault, Fault::kRange);
    EXPECT_TRUE(outcome.assessments[100].anomalous);
    EXPECT_FALSE(outcome.assessments[120].anomalous);
    EXPECT_EQ(outcome.alerts()[1].suspects[0].sensor, "FI-103");
  }
}

TEST(Monitor, AnyMixOfGarbageGivesFiniteScoresAndWellFormedAlerts) {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    Random random(seed);
    Rows rows = simulate(seed, 1500, [&](Plant& plant, Index row) {
      if (row % 150 == 0) plant.set_load(row < 700 && random.uniform(0, 1) < 0.3 ? 10 : 0);
      if (row % 110 == 0) plant.set_leak(row < 700 && random.uniform(0, 1) < 0.2 ? 1 : 0);
    });
    for (std::uint64_t i = 0; i <= seed; ++i) {
      const auto pick = [&](double most) { return static_cast<int>(random.uniform(0, most)); };
      rows = with_fault(rows, {static_cast<std::size_t>(pick(12)), static_cast<Fault>(pick(7)),
                               std::pow(10, random.uniform(-1, 4)), pick(600), 1 + pick(200)});
    }
    const Outcome outcome = watch(rows);
    SCOPED_TRACE(outcome.story());
    for (const Assessment& assessment : outcome.assessments) ASSERT_TRUE(std::isfinite(assessment.score));
    std::map<std::string, Change> last;
    for (const Event& event : outcome.events) {
      EXPECT_EQ(event.change == Change::kRaised, !last.contains(event.id));
      EXPECT_TRUE(!last.contains(event.id) || last[event.id] != Change::kCleared);
      EXPECT_THAT(event.summary, testing::Not(HasSubstr("nan")));
      last[event.id] = event.change;
    }
    // An intermittent fault's alert may still be open, but its summary must say that the fault has gone.
    for (const Event& alert : outcome.alerts())
      EXPECT_TRUE(outcome.cleared_at(alert) || alert.summary.find("coming and going") != std::string::npos)
          << seed << alert.summary;
  }
}

TEST(Monitor, ScatteredMissingReadingsKeepTheLimitsRight) {
  Rows rows = simulate(5, 10000);
  Random random(5);
  for (double& reading : rows.reshaped()) reading = random.uniform(0, 1) < 0.1 ? kNoValue : reading;
  EXPECT_LT(watch(rows).anomalous_share(), 0.003);
}

TEST(Monitor, WithTooFewSensorsLeftItSaysSoAndStillChecksThem) {
  Rows rows = simulate(6, 400);
  rows.block(100, 1, 300, 11).setConstant(kNoValue);
  const Outcome outcome = watch(with_fault(rows, {.sensor = 0, .size = 12, .start = 200}));
  ASSERT_EQ(outcome.alerts().size(), 2) << outcome.story();
  EXPECT_EQ(outcome.alerts()[0].suspects.size(), 11);
  EXPECT_EQ(outcome.alerts()[0].severity, Severity::kCritical);
  EXPECT_THAT(outcome.alerts()[0].summary, HasSubstr("Too few sensors are left"));
  EXPECT_EQ(outcome.alerts()[1].suspects[0].sensor, "TI-101");
}

TEST(Monitor, FrozenDataIsOneAlert) {
  Rows rows = simulate(7, 300);
  rows.middleRows(100, 100).rowwise() = rows.row(99).eval();
  const Outcome outcome = watch(rows);
  ASSERT_EQ(outcome.alerts().size(), 1) << outcome.story();
  EXPECT_EQ(outcome.alerts()[0].cause, Cause::kData);
  EXPECT_FALSE(outcome.assessments.back().alert);
}

TEST(Monitor, SilenceGivesTheSameEventsByTickAsByGapAndResetsHistory) {
  const auto run = [](bool ticks) {
    Monitor monitor("pump-1", plant_model());
    std::string story = watch(monitor, simulate(8, 100)).story();
    if (ticks) monitor.tick(9s);
    EXPECT_TRUE(monitor.events().empty());
    if (ticks) monitor.tick(11s);
    EXPECT_EQ(monitor.events().size(), ticks ? 1 : 0);
    const Outcome after = watch(monitor, simulate(9, 100), 150);
    EXPECT_EQ(after.anomalous_share(), 0);
    return story + after.story();
  };
  EXPECT_THAT(run(false), HasSubstr("109 raised"));
  EXPECT_THAT(run(false), HasSubstr("150 cleared"));
  EXPECT_EQ(run(true), run(false));
}

TEST(Monitor, SlowInputIsReportedAndNotJudgedByItsDynamics) {
  const Rows rows = simulate(10, 6000);
  Monitor monitor("pump-1", plant_model());
  for (Index row = 0; row < 6000; row += 5) monitor.step({time_of(row), {rows.row(row).data(), 12}});
  ASSERT_EQ(monitor.events().size(), 1);
  EXPECT_THAT(monitor.events()[0].summary, HasSubstr("every 5 s"));
}

TEST(Monitor, ValidatedValuesFlagTheirEstimates) {
  const Rows truth = simulate(11, 150);
  Monitor monitor("pump-1", plant_model());
  watch(monitor, with_fault(truth, {.sensor = 0, .size = 4, .start = 100}));
  EXPECT_TRUE(monitor.validated(0).estimated);
  EXPECT_NEAR(monitor.validated(0).value, truth(149, 0), 0.3 * spread_of(0));
  EXPECT_FALSE(monitor.validated(1).estimated);
  EXPECT_EQ(monitor.validated(1).value, truth(149, 1));
}

TEST(Monitor, NeverReplacesAReadingByAValueOutsideTheTrainedRange) {
  Rows rows = simulate(7, 1500, [](Plant& plant, Index row) { plant.set_load(row / 150.0); });
  rows.col(0).setConstant(kNoValue);
  const Sensor& sensor = plant_model()->model->sensors[0];
  Monitor monitor("pump-1", plant_model());
  Index estimated = 0;
  for (Index row = 0; row < rows.rows(); ++row) {
    watch(monitor, rows.middleRows(row, 1), row);
    const Validated validated = monitor.validated(0);
    if (!validated.estimated) continue;
    ++estimated;
    EXPECT_EQ(sensor.outside(validated.value), 0) << row;
  }
  EXPECT_GT(estimated, 100);
  EXPECT_TRUE(is_missing(monitor.validated(0).value));
}

TEST(Instruments, OthersStayWatchedWhileOneIsRebaselined) {
  Rows rows = with_fault(simulate(12, 900), {.sensor = 0, .size = 2, .start = 50});
  rows = with_fault(rows, {.sensor = 7, .size = 2, .start = 150, .length = 50});
  Monitor monitor("pump-1", plant_model());
  watch(monitor, rows.topRows(100));
  monitor.begin_rebaseline(0);
  const Outcome during = watch(monitor, rows.middleRows(100, 200), 100);
  ASSERT_EQ(during.alerts().size(), 1) << during.story();
  EXPECT_EQ(during.alerts()[0].suspects[0].sensor, "FI-102");

  const auto [sensor, sum, count] = monitor.rebaselining().at(0);
  EXPECT_NEAR(sum / static_cast<double>(count), 4, 0.05);
  Model revised = revision_of(monitor.model());
  rebaseline(revised, sensor, sum / static_cast<double>(count));
  monitor.adopt(prepare(revised));
  EXPECT_EQ(watch(monitor, rows.bottomRows(600), 300).story(), "");
}

TEST(Instruments, RetiringADeadSensorClearsItsAlert) {
  const Rows rows = with_fault(simulate(13, 3000), {.sensor = 6, .fault = Fault::kMissing, .start = 50});
  Monitor monitor("pump-1", plant_model());
  watch(monitor, rows.topRows(100));
  Model revised = revision_of(monitor.model());
  retire(revised, 6);
  monitor.adopt(prepare(revised));
  const Outcome after = watch(monitor, rows.bottomRows(2900), 100);
  ASSERT_EQ(after.events.size(), 1) << after.story();
  EXPECT_EQ(after.events[0].change, Change::kCleared);
  EXPECT_LT(after.anomalous_share(), 0.003);
}

TEST(Instruments, AnAlertKeepsItsIdAcrossARefitThatDropsAndRenames) {
  const Rows rows = with_fault(simulate(14, 400), {.sensor = 3, .size = 2, .start = 50, .length = 200});
  Monitor monitor("pump-1", plant_model());
  const Event raised = watch(monitor, rows.topRows(100)).events.at(0);
  Model refit = train(simulate(1, 3000).rightCols(11));
  for (std::size_t i = 0; i < 11; ++i) refit.sensors[i].name = plant_names()[i + 1];
  rename(refit, 2, "suction");
  monitor.adopt(prepare(refit));
  const Outcome after = watch(monitor, rows.bottomRightCorner(300, 11), 100);
  EXPECT_GT(after.cleared_at(raised), 250) << after.story();
  EXPECT_EQ(after.events.back().suspects[0].sensor, "suction");
  for (const Event& event : after.events) EXPECT_EQ(event.id, raised.id);
}

}  // namespace
}  // namespace eigenwatch::test
