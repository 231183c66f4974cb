#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "tests/support/plant_data.h"

namespace eigenwatch::test {
namespace {

constexpr Index kTraining = 4000;

// Fits on the first rows of the plant with one more tag, and watches as many again.
Outcome watch_with(const std::function<double(Index)>& tag) {
  const Rows rows = with_column(simulate(11, 2 * kTraining), tag);
  return watch(rows.bottomRows(kTraining), prepare(train(rows.topRows(kTraining))));
}

void expect_no_stuck_alert(const Outcome& outcome) {
  for (const Event& event : outcome.events)
    EXPECT_FALSE(!event.suspects.empty() && event.suspects[0].fault == Fault::kStuck) << event.summary;
}

double noise(Index row) {
  static const Rows rows = gaussian(12, 2 * kTraining, 1);
  return rows(row, 0);
}

TEST(StuckCheck, ATagAtRestAsInTrainingIsNotStuck) {
  expect_no_stuck_alert(watch_with([](Index row) {
    const bool rests = row % 500 < 60 || (row > 5000 && row < 7000);
    return rests ? -1.7857 : 5 + noise(row);
  }));
}

TEST(StuckCheck, AValueClippedAtItsDailyPeakIsNotStuck) {
  expect_no_stuck_alert(watch_with([](Index row) {
    const double swing = row < kTraining ? 10.2 : 20;
    return std::min(10.0, swing * std::sin(2 * std::numbers::pi * row / 288) + 0.1 * noise(row));
  }));
}

TEST(StuckCheck, ABatchLevelIsNotStuck) {
  expect_no_stuck_alert(watch_with([](Index row) {
    const Index length = row < kTraining ? 100 : 500;
    const Index batch = row / length;
    return 50 + 10 * noise(batch) + (row % length < 50 ? noise(row) : 0);
  }));
}

TEST(StuckCheck, ATagThatMovesOnlyInStepsIsNotStuck) {
  expect_no_stuck_alert(watch_with([](Index row) { return 20 + noise(std::min<Index>(row, 5000) / 15); }));
}

TEST(StuckCheck, AVaryingTagThatStopsIsStuck) {
  const Outcome outcome = watch_with([](Index row) { return row < 6000 ? 20 + noise(row) : 20.25; });
  ASSERT_EQ(outcome.alerts().size(), 1) << outcome.story();
  EXPECT_EQ(outcome.alerts()[0].suspects[0].fault, Fault::kStuck);
}

TEST(StuckCheck, AProbeThatDiedInTrainingIsNoSetPoint) {
  const Rows plant = simulate(11, 2 * kTraining);
  const Outcome outcome =
      watch_with([&](Index row) { return row < 1500 ? plant(row, 0) + 0.2 * noise(row) : 0; });
  ASSERT_EQ(outcome.alerts().size(), 1) << outcome.story();
  EXPECT_EQ(outcome.alerts()[0].suspects[0].sensor, "extra1");
  EXPECT_GE(outcome.alerts()[0].severity, Severity::kWarning);
}

TEST(StuckCheck, APumpThatHandedOverToItsStandbyIsAtRest) {
  const auto with_pumps = [](Rows rows, Index changeover) {
    const Rows scatter = 0.2 * gaussian(changeover, rows.rows(), 1);
    rows = with_column(rows, [&](Index row) { return row < changeover ? 5 + scatter(row, 0) : -0.3; });
    return with_column(rows, [&](Index row) { return row < changeover ? -0.2 : 5 + scatter(row, 0); });
  };
  const auto model = prepare(train(with_pumps(simulate(11, 3000), 150)));
  const Outcome outcome = watch(with_pumps(simulate(12, 2000), 0), model);
  EXPECT_THAT(outcome.alerts(), testing::IsEmpty()) << outcome.story();
}

TEST(StuckCheck, AStandbyPumpThatRanOnceInTrainingIsAMode) {
  // The load moves as many sensors as the changeover, so no principal component shows the changeover alone.
  const auto pumps = [](std::uint64_t seed, Index changeover) {
    const Rows scatter = gaussian(seed, 3000, 8);
    Rows rows(scatter.rows(), 7);
    double load = 0;
    for (Index row = 0; row < rows.rows(); ++row) {
      load = 0.98 * load + 0.2 * scatter(row, 7);
      rows.row(row) = 10 + load + 0.1 * scatter.row(row).head(7).array();
      rows.row(row).segment(row < changeover ? 5 : 3, 2).setZero();
    }
    return rows;
  };
  for (std::uint64_t seed = 1; seed <= 8; ++seed) {
    const Model model = train(pumps(seed, 2000));
    EXPECT_EQ(model.modes.size(), 2) << notes_of(model);
    for (const Event& alert : watch(pumps(seed + 8, 1000), prepare(model)).alerts())
      EXPECT_NE(alert.cause, Cause::kData) << alert.summary;
  }
}

TEST(StuckCheck, ASensorThatTakesLongToLookStuckIsDatedFromItsLastMove) {
  // It is so smooth and slow that it may hold for hundreds of rows.
  const Outcome outcome = watch_with([](Index row) { return std::sin(std::min<Index>(row, 4800) / 640.0); });
  ASSERT_FALSE(outcome.events.empty());
  const Event& last = outcome.events.back();
  ASSERT_GT(row_of(last.time) - row_of(last.onset), 300) << outcome.story();
  EXPECT_EQ(row_of(last.onset), 4800 - kTraining);
}

TEST(StuckCheck, AConstantThatKeepsMovingIsAWarning) {
  const Outcome outcome =
      watch_with([](Index row) { return row < 5000 ? 3 : 3 + 0.05 * (row - 5000) + noise(row); });
  ASSERT_EQ(outcome.alerts().size(), 1) << outcome.story();
  EXPECT_EQ(outcome.alerts()[0].severity, Severity::kWarning);
  EXPECT_FALSE(outcome.cleared_at(outcome.alerts()[0]));
}

}  // namespace
}  // namespace eigenwatch::test
