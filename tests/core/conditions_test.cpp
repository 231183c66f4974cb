#include <gmock/gmock.h>

#include "tests/support/plant_data.h"

namespace eigenwatch::test {
namespace {

// Three loads, with a ramp of ten samples from each to the next.
Rows three_modes(std::uint64_t seed, Index rows) {
  double load = 0;
  return simulate(seed, rows, [&](Plant& plant, Index row) {
    const double target = std::array{0.0, 15.0, 30.0, 15.0}[row / 400 % 4];
    plant.set_load(load += std::clamp(target - load, -1.5, 1.5));
  });
}

Rows with_mode_column(const Rows& rows) {
  return with_column(rows, [](Index row) { return std::array{1, 2, 3, 2}[row / 400 % 4]; });
}

// The plant is stopped for 100 rows in every 600, and departs from its relations for the next 40.
Rows with_stops(std::uint64_t seed, Index count) {
  Rows rows = simulate(seed, count, [](Plant& plant, Index row) {
    plant.set_leak(row % 600 >= 400 && row % 600 < 440 ? 1 : 0);
  });
  for (Index start = 300; start + 100 <= count; start += 600) rows.middleRows(start, 100).setZero();
  return rows;
}

void expect_only_the_fault(const Rows& normal, const Model& model, Index start) {
  const Outcome outcome =
      watch(with_fault(normal, {.sensor = 4, .size = 1, .start = start, .length = 60}), prepare(model));
  ASSERT_EQ(outcome.alerts().size(), 1) << outcome.story() << notes_of(model);
  EXPECT_EQ(outcome.alerts()[0].suspects[0].sensor, "PI-102");
  EXPECT_LT(outcome.anomalous_share(), 0.03);
}

TEST(Conditions, StopsAndStartUpsRaiseNothing) {
  const Model model =
      train(with_stops(1, 4800), {.running = RunningRule{"FI-101", true, false, 50}, .settle = 60s});
  EXPECT_EQ(model.rows(), 4800 - 8 * 160);
  expect_only_the_fault(with_stops(2, 4000), model, 1300);
  EXPECT_EQ(watch(with_stops(2, 600), prepare(model)).assessments[430].activity, Activity::kStopped);
}

TEST(Conditions, AFailedRunningTagIsNoStop) {
  Rows rows = with_fault(simulate(2, 300), {.sensor = 0, .size = 2, .start = 200});
  rows.block(100, 6, 200, 1).setConstant(-9999);
  const Outcome outcome =
      watch(rows, prepare(train(with_stops(1, 4800),
                                {.running = RunningRule{"FI-101", true, false, 50}, .settle = 60s})));
  ASSERT_EQ(outcome.alerts().size(), 2) << outcome.story();
  EXPECT_EQ(outcome.alerts()[0].suspects[0].fault, Fault::kRange);
  EXPECT_EQ(outcome.alerts()[1].suspects[0].sensor, "TI-101");
}

TEST(Conditions, RepeatedStopsBecomeAModeWithoutBeingDeclared) {
  const auto stops = [](std::uint64_t seed) {
    Rows rows = simulate(seed, 4800);
    for (Index start = 300; start < 4800; start += 600)
      rows.middleRows(start, 100).middleCols(3, 9).setZero();
    return rows;
  };
  const Model model = train(stops(3));
  EXPECT_EQ(model.modes.size(), 2);
  expect_only_the_fault(stops(4), model, 1300);
}

TEST(Conditions, AModeInWhichNothingVariesIsLeftOut) {
  Rows rows = with_mode_column(three_modes(7, 6400));
  for (auto row : rows.rowwise()) {
    if (row[12] == 2) row.head(12) = rows.row(0).head(12).eval();
  }
  // Every other reading is missing, so that these rows are not simply frozen ones.
  for (Index row = 0; row < rows.rows(); row += 2)
    rows(row, 0) = rows(row, 12) == 2 ? kNoValue : rows(row, 0);
  const Model model = train(rows, {.mode_column = "extra1"});
  EXPECT_EQ(model.modes.size(), 2);
  EXPECT_THAT(notes_of(model), testing::HasSubstr("in which no sensor varies"));
}

TEST(Conditions, ModesAreFoundByClustering) {
  const Model model = train(three_modes(5, 6400));
  ASSERT_EQ(model.modes.size(), 3) << notes_of(model);
  for (const Mode& mode : model.modes) EXPECT_EQ(mode.held_out.size(), 8);
  expect_only_the_fault(three_modes(6, 4000), model, 900);
  EXPECT_EQ(train(three_modes(5, 6400), {.max_modes = 1}).modes.size(), 1);
}

TEST(Conditions, ModesComeFromAColumnAndAnUnknownOneIsAnAdvisory) {
  const Model model = train(with_mode_column(three_modes(7, 6400)), {.mode_column = "extra1"});
  ASSERT_EQ(model.modes.size(), 3);
  EXPECT_EQ(model.modes[2].label, 3);
  Rows rows = with_mode_column(three_modes(8, 4000));
  expect_only_the_fault(rows, model, 500);

  rows.block(100, 12, 100, 1).setConstant(9);
  const Outcome outcome = watch(rows.topRows(300), prepare(model));
  ASSERT_EQ(outcome.events.size(), 2) << outcome.story();
  EXPECT_EQ(outcome.events[0].cause, Cause::kRegime);
}

TEST(Conditions, ASetPointThatMovesOnceIsNoEmergency) {
  const Model model = train(with_column(simulate(9, 2000), [](Index) { return 50; }));
  const Outcome outcome =
      watch(with_column(simulate(10, 500), [](Index row) { return row < 100 ? 50 : 5500; }), prepare(model));
  ASSERT_EQ(outcome.events.size(), 2) << outcome.story();
  EXPECT_EQ(outcome.events[0].severity, Severity::kAdvisory);
  EXPECT_LT(outcome.cleared_at(outcome.events[0]), 110);
  EXPECT_LT(outcome.anomalous_share(), 0.005);
}

TEST(Conditions, ADriverOutsideItsRangeIsOneAdvisory) {
  // A daily cycle of ambient temperature, to which the sensors respond less and less linearly.
  const auto seasons = [](std::uint64_t seed, Index count, double warming) {
    const auto ambient = [&](Index row) {
      return std::sin(static_cast<double>(row) / 15) + warming * static_cast<double>(row > 200);
    };
    const Rows noise = 0.01 * gaussian(seed, count, 1);
    Rows rows = with_column(simulate(seed, count), [&](Index row) { return ambient(row) + noise(row, 0); });
    for (Index row = 0; row < count; ++row) {
      for (Index sensor = 0; sensor < 3; ++sensor) {
        rows(row, sensor) +=
            spread_of(sensor) *
            (ambient(row) + static_cast<double>(sensor) * std::pow(std::max(ambient(row) - 1.2, 0.0), 2));
      }
    }
    return rows;
  };
  const Outcome outcome =
      watch(seasons(12, 2000, 2), prepare(train(seasons(11, 3000, 0), {.drivers = {"extra1"}})));
  ASSERT_EQ(outcome.events.size(), 1) << outcome.story();
  EXPECT_EQ(outcome.events[0].cause, Cause::kRegime);
  EXPECT_EQ(outcome.events[0].suspects[0].sensor, "extra1");
}

}  // namespace
}  // namespace eigenwatch::test
