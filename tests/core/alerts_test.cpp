#include <gmock/gmock.h>

#include <cmath>
#include <map>
#include <set>

#include "tests/support/plant_data.h"

namespace eigenwatch::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

std::vector<Event> sensor_alerts_on(const Outcome& outcome, const std::string& sensor) {
  std::vector<Event> alerts = outcome.alerts();
  std::erase_if(alerts, [&](const Event& alert) {
    return alert.cause != Cause::kSensor || alert.suspects.front().sensor != sensor;
  });
  return alerts;
}

Rows leaking_from(Index start, Index rows) {
  return simulate(3, rows, [&](Plant& plant, Index row) { plant.set_leak(row >= start ? 1 : 0); });
}

TEST(Alerts, ASensorIsNamedUnderAnOpenProcessAlert) {
  const Outcome outcome = watch(with_fault(leaking_from(200, 1500), {.sensor = 0, .size = 2, .start = 1000}));
  ASSERT_EQ(outcome.alerts().size(), 2) << outcome.story();
  EXPECT_EQ(outcome.alerts()[0].cause, Cause::kProcess);
  EXPECT_FALSE(outcome.cleared_at(outcome.alerts()[0]));
  ASSERT_EQ(sensor_alerts_on(outcome, "TI-101").size(), 1) << outcome.story();
  EXPECT_LT(outcome.raised_at(outcome.alerts()[1]), 1030);
}

TEST(Alerts, ADriftIsNamedWhileADriverIsOutsideItsRange) {
  FitOptions options;
  options.drivers = {"FI-101"};
  const auto model = prepare(train(simulate(1, 3000), options));
  const Rows rows =
      simulate(4, 3000, [](Plant& plant, Index row) { plant.set_load(std::min(row / 50.0, 8.0)); });
  const Outcome outcome = watch(
      with_fault(rows, {.sensor = 0, .fault = Fault::kDrift, .size = 2, .start = 1500, .ramp = 400}), model);
  ASSERT_EQ(outcome.alerts().size(), 2) << outcome.story();
  EXPECT_EQ(outcome.alerts()[0].cause, Cause::kRegime);
  EXPECT_EQ(outcome.alerts()[0].severity, Severity::kAdvisory);
  EXPECT_EQ(sensor_alerts_on(outcome, "TI-101").size(), 1) << outcome.story();
}

TEST(Alerts, ASpanErrorIsOneAlertThatGivesItsGainAndClearsOnRepair) {
  for (const double gain : {0.4, 1.6}) {
    Rows rows = simulate(5, 6000);
    auto faulty = rows.col(0).segment(500, 4000).array();
    faulty = faulty.mean() + gain * (faulty - faulty.mean()).eval();
    const Outcome outcome = watch(rows);
    const std::vector<Event> alerts = sensor_alerts_on(outcome, "TI-101");
    ASSERT_EQ(alerts.size(), 1) << outcome.story();
    EXPECT_LE(outcome.events.size(), 10) << outcome.story();
    EXPECT_GE(outcome.cleared_at(alerts[0]), 4500) << outcome.story();
    EXPECT_THAT(outcome.story(), ContainsRegex(gain < 1 ? "span error: it shows [34][0-9]%"
                                                        : "span error: it shows 1[56][0-9]%"));
  }
}

TEST(Alerts, ClearOnlyWhenTheSensorIsRepaired) {
  for (const Fault fault : {Fault::kBias, Fault::kDrift}) {
    for (const double size : {0.6, 3.0}) {
      const Outcome outcome = watch(with_fault(
          simulate(5, 14'000),
          {.sensor = 4, .fault = fault, .size = size, .start = 500, .length = 12'000, .ramp = 6000}));
      const std::vector<Event> alerts = sensor_alerts_on(outcome, "PI-102");
      ASSERT_EQ(alerts.size(), 1) << outcome.story();
      EXPECT_LT(outcome.raised_at(alerts[0]), 12'000) << outcome.story();
      EXPECT_GE(outcome.cleared_at(alerts[0]), 12'500) << outcome.story();
    }
  }
}

TEST(Alerts, AStepThatChangesItsSizeOrSignIsOneWarningWithTheNewSize) {
  for (const double later : {0.8, -2.0, 8.0}) {
    const Rows first = with_fault(simulate(8, 4000), {.sensor = 4, .size = 4, .start = 500});
    const Outcome outcome = watch(with_fault(first, {.sensor = 4, .size = later - 4, .start = 2000}));
    SCOPED_TRACE(outcome.story());
    const std::vector<Event> alerts = sensor_alerts_on(outcome, "PI-102");
    ASSERT_EQ(alerts.size(), 1);
    EXPECT_FALSE(outcome.cleared_at(alerts[0]));
    EXPECT_NEAR(alerts[0].suspects[0].size, later * spread_of(4), 0.2 * spread_of(4));
    EXPECT_EQ(row_of(alerts[0].onset), 500);
    for (const Event& event : outcome.events)
      EXPECT_TRUE(event.id != alerts[0].id || event.severity == Severity::kWarning);
  }
}

TEST(Alerts, ASensorThatComesBackFromStuckWithAnOffsetIsGivenThatOffset) {
  const Rows stuck =
      with_fault(simulate(9, 4000), {.sensor = 4, .fault = Fault::kStuck, .start = 500, .length = 400});
  const Outcome outcome = watch(with_fault(stuck, {.sensor = 4, .size = 2, .start = 900}));
  SCOPED_TRACE(outcome.story());
  const std::vector<Event> alerts = sensor_alerts_on(outcome, "PI-102");
  ASSERT_EQ(alerts.size(), 2);
  EXPECT_FALSE(outcome.cleared_at(alerts[1]));
  for (const Event& event : outcome.events) {
    if (event.id != alerts[1].id) continue;
    EXPECT_NEAR(event.suspects[0].size, 2 * spread_of(4), 0.4 * spread_of(4));
  }
}

TEST(Alerts, AWarningDoesNotLapseWhileItsSensorIsMissing) {
  const Rows biased = with_fault(simulate(10, 2000), {.sensor = 4, .size = 2, .start = 500});
  const Outcome outcome =
      watch(with_fault(biased, {.sensor = 4, .fault = Fault::kMissing, .start = 1000, .length = 300}));
  for (const Event& event : outcome.events)
    EXPECT_TRUE(event.cause != Cause::kSensor || event.severity == Severity::kWarning) << outcome.story();
}

TEST(Alerts, AFaultThatComesAndGoesIsOneAlertAfterItsFirstReturn) {
  Rows rows = simulate(6, 9000);
  for (Index start = 300; start < 6300; start += 300)
    rows = with_fault(rows, {.sensor = 2, .size = 2, .start = start, .length = 100});
  const Outcome outcome = watch(rows);
  const std::vector<Event> alerts = sensor_alerts_on(outcome, plant_names()[2]);
  ASSERT_EQ(alerts.size(), 2) << outcome.story();
  EXPECT_GT(outcome.cleared_at(alerts[1]), 6100);
}

TEST(Alerts, AnIdStaysWithItsSensor) {
  Rows rows = simulate(7, 5000);
  for (Index turn = 0; turn < 12; ++turn) {
    rows = with_fault(rows, {.sensor = static_cast<std::size_t>(turn * 5 % 12),
                             .size = 2,
                             .start = 300 + turn * 300,
                             .length = 300});
  }
  const Outcome outcome = watch(rows);
  std::map<std::string, std::string> sensor_of;
  for (const Event& event : outcome.events) {
    if (event.cause != Cause::kSensor) continue;
    const std::string& sensor = event.suspects.front().sensor;
    EXPECT_EQ(sensor_of.emplace(event.id, sensor).first->second, sensor) << outcome.story();
  }
  EXPECT_GE(sensor_of.size(), 12) << outcome.story();
}

TEST(Alerts, AProcessAlertGivesTheDirectionAndSizeOfEachEffect) {
  const Rows leaking = leaking_from(200, 600);
  const Vector truth = (leaking - leaking_from(600, 600)).bottomRows(100).colwise().mean();
  const Outcome outcome = watch(leaking);
  ASSERT_EQ(outcome.alerts().size(), 1) << outcome.story();
  const Event alert = outcome.alerts()[0];
  ASSERT_GE(alert.suspects.size(), 4);
  for (const Suspect& suspect : std::span(alert.suspects).first(4)) {
    const double moved = truth[std::ranges::find(plant_names(), suspect.sensor) - plant_names().begin()];
    // The part of a leak that looks like a change of load or supply cannot be known.
    EXPECT_THAT(suspect.size / moved, testing::AllOf(testing::Gt(0.3), testing::Lt(3))) << alert.summary;
    EXPECT_THAT(alert.summary, ContainsRegex(suspect.sensor + " is [0-9.]+ " + (moved > 0 ? "up" : "down")));
  }
}

TEST(Alerts, OfTwoEqualTagsNeitherIsAFaultUntilTheyPart) {
  const auto with_copy = [](const Rows& rows) {
    return with_column(rows, [&](Index row) { return rows(row, 3); });
  };
  const auto model = prepare(train(with_copy(simulate(1, 3000))));
  const Rows rows = with_copy(simulate(8, 3000));
  EXPECT_THAT(watch(rows, model).events, testing::IsEmpty());

  Rows parted = rows;
  parted.col(12).tail(500).array() += 2 * spread_of(3);
  const Outcome outcome = watch(parted, model);
  ASSERT_EQ(sensor_alerts_on(outcome, "extra1").size(), 1) << outcome.story();
  EXPECT_THAT(outcome.events[0].summary, HasSubstr("check both"));
  for (const Event& event : outcome.events)
    EXPECT_TRUE(event.id == outcome.events[0].id || event.severity == Severity::kAdvisory) << event.summary;
}

TEST(Alerts, TwoBiasesAtOnceBlameNoThirdSensor) {
  for (std::size_t first = 0; first < 12; ++first) {
    const std::size_t second = (first + 1) % 12;
    const Rows one = with_fault(simulate(20 + first, 600), {.sensor = first, .size = 2, .start = 300});
    const Outcome outcome = watch(with_fault(one, {.sensor = second, .size = 2, .start = 300}));
    EXPECT_FALSE(outcome.events.empty());
    for (const Event& alert : outcome.alerts()) {
      if (alert.cause != Cause::kSensor) continue;
      EXPECT_THAT(alert.suspects[0].sensor, testing::AnyOf(plant_names()[first], plant_names()[second]))
          << outcome.story();
    }
  }
}

TEST(Alerts, TwoBiasesThatLookLikeOneInAThirdSensorAreBothNamed) {
  // Six sensors that follow two causes, and every pair of them.
  const auto six = [](std::uint64_t seed, Index rows) -> Rows {
    Matrix loadings(2, 6);
    for (Index i = 0; i < 6; ++i) loadings.col(i) << std::cos(0.5 * i), std::sin(0.5 * i);
    return Matrix(gaussian(seed, rows, 2)) * loadings + 0.05 * Matrix(gaussian(seed + 100, rows, 6));
  };
  const auto model = prepare(train(six(1, 2000)));
  for (Index first = 0; first < 6; ++first) {
    for (Index second = first + 1; second < 6; ++second) {
      Rows rows = six(2, 600);
      rows.col(first).tail(400).array() += 0.8;
      rows.col(second).tail(400).array() += 0.8;
      const Outcome outcome = watch(rows, model);
      std::set<std::string> named;
      for (const Event& alert : outcome.alerts()) {
        if (!outcome.cleared_at(alert) && alert.cause == Cause::kSensor)
          named.insert(alert.suspects[0].sensor);
      }
      EXPECT_THAT(named, testing::UnorderedElementsAre(plant_names()[first], plant_names()[second]))
          << outcome.story();
    }
  }
}

TEST(Alerts, UnrelatedSensorsAreNeverNamedAsLookalikes) {
  const auto with_unrelated = [](std::uint64_t seed, double step) {
    const Rows noise = gaussian(seed + 50, 2000, 2);
    Rows rows = simulate(seed, 2000);
    for (const Index column : {0, 1})
      rows = with_column(rows, [&](Index row) { return noise(row, column) + (row >= 500 ? step : 0); });
    return rows;
  };
  const Outcome outcome = watch(with_unrelated(2, 12), prepare(train(with_unrelated(1, 0))));
  ASSERT_FALSE(outcome.events.empty());
  for (const Event& event : outcome.events)
    EXPECT_THAT(event.summary, testing::Not(HasSubstr("cannot tell")));
}

TEST(Alerts, TheSentenceGivesTheSustainedOffsetAndItsOnset) {
  const Outcome outcome = watch(with_fault(simulate(9, 800), {.sensor = 0, .size = -1, .start = 300}));
  ASSERT_EQ(outcome.alerts().size(), 1) << outcome.story();
  const Event alert = outcome.alerts()[0];
  EXPECT_NEAR(alert.suspects[0].size, -spread_of(0), 0.2 * spread_of(0));
  EXPECT_THAT(alert.summary, ContainsRegex("TI-101 reads low by [0-9.]+, since 2026-03-01T00:05:00Z"));
}

TEST(Offsets, AreKeptInTheSensorsUnitsBelowTheLimit) {
  constexpr Index kRowsWatched = 3000;
  constexpr double kSize = 0.06;
  Monitor monitor("pump-1", plant_model());
  const Outcome outcome =
      watch(monitor, with_fault(simulate(12, kRowsWatched),
                                {.sensor = 0, .fault = Fault::kDrift, .size = kSize, .ramp = kRowsWatched}));
  for (const Event& event : outcome.events) EXPECT_EQ(event.severity, Severity::kAdvisory) << event.summary;
  const std::vector<SensorState> sensors = monitor.sensors();
  const double offset = kSize * spread_of(0);
  EXPECT_NEAR(sensors[0].offset, offset, sensors[0].offset_uncertainty);
  EXPECT_LT(sensors[0].offset_uncertainty, offset);
  EXPECT_NEAR(sensors[0].drift_per_day, offset / kRowsWatched * 86'400, 0.7 * offset / kRowsWatched * 86'400)
      << outcome.story();
  EXPECT_NEAR(sensors[5].offset, 0, 1.5 * sensors[5].offset_uncertainty);
}

TEST(Sensors, OneWithATrainedRangeOfOneValueIsInsideItAtThatValue) {
  const Sensor sensor{.lowest = 3, .highest = 3};
  EXPECT_EQ(sensor.outside(3), 0);
  EXPECT_GT(sensor.outside(3.1), 1);
}

TEST(Arguments, AreCheckedAndChangeNothing) {
  Monitor monitor("pump-1", plant_model());
  const std::vector<double> narrow(11, 1.0);
  EXPECT_THAT(error_of([&] { monitor.step({time_of(0), narrow}); }), HasSubstr("11"));
  EXPECT_EQ(monitor.next_sample(), 0);
  EXPECT_THAT(error_of([&] { std::ignore = monitor.validated(12); }), HasSubstr("12"));
  EXPECT_THAT(error_of([&] { monitor.begin_rebaseline(12); }), HasSubstr("12"));
  EXPECT_THAT(error_of([&] { monitor.maintain({12}); }), HasSubstr("12"));
  EXPECT_THAT(error_of([] { Monitor("pump-1", nullptr); }), HasSubstr("model"));
  Trainer trainer(sensors_named(plant_names()), {});
  EXPECT_THAT(error_of([&] { trainer.add(time_of(0), narrow); }), HasSubstr("11"));
  EXPECT_EQ(trainer.rows(), 0);
}

}  // namespace
}  // namespace eigenwatch::test
