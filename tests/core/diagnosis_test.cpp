#include <gmock/gmock.h>

#include "tests/support/plant_data.h"

namespace eigenwatch::test {
namespace {

using testing::HasSubstr;

std::vector<std::string> first_suspects(const Outcome& outcome) {
  std::vector<std::string> names;
  for (const Event& alert : outcome.alerts())
    names.push_back(alert.cause == Cause::kProcess ? "process" : alert.suspects.at(0).sensor);
  return names;
}

class EachFault : public testing::TestWithParam<Fault> {};

TEST_P(EachFault, IsNamedOnEverySensorWithItsKindAndClears) {
  const Fault fault = GetParam();
  for (std::size_t sensor = 0; sensor < 12; ++sensor) {
    const Rows truth = simulate(20 + sensor, 420);
    const Outcome outcome =
        watch(with_fault(truth, {sensor, fault, fault == Fault::kSpike ? 6.0 : 2.0, 100, 200}));
    SCOPED_TRACE(outcome.story());
    ASSERT_THAT(first_suspects(outcome), testing::ElementsAre(plant_names()[sensor]));
    const Event alert = outcome.alerts()[0];
    const Suspect& suspect = alert.suspects[0];
    EXPECT_EQ(suspect.fault, fault);
    EXPECT_EQ(alert.cause,
              fault == Fault::kRange || fault == Fault::kMissing ? Cause::kData : Cause::kSensor);
    EXPECT_NEAR(suspect.estimate, truth(row_of(alert.time), sensor), 2 * suspect.uncertainty);
    EXPECT_LT(suspect.uncertainty, 0.5 * spread_of(sensor));
    EXPECT_NEAR(row_of(alert.onset), 100, fault == Fault::kDrift ? 30 : 8);
    EXPECT_THAT(outcome.cleared_at(alert), testing::Optional(testing::Gt(295)));
    EXPECT_TRUE(outcome.assessments[290].anomalous && outcome.assessments[290].alert);
  }
}

INSTANTIATE_TEST_SUITE_P(Diagnosis, EachFault,
                         testing::Values(Fault::kBias, Fault::kDrift, Fault::kStuck, Fault::kNoise,
                                         Fault::kSpike, Fault::kRange, Fault::kMissing),
                         [](const auto& test) { return std::string(name_of(test.param)); });

TEST(Diagnosis, GivesTheSizeOfABias) {
  const Outcome outcome = watch(with_fault(simulate(2, 200), {.sensor = 0, .size = -1.5, .start = 100}));
  EXPECT_NEAR(outcome.alerts().at(0).suspects[0].size, -3, 0.4);
  EXPECT_THAT(outcome.alerts()[0].summary, testing::StartsWith("TI-101 reads low by 3."));
}

TEST(Diagnosis, TheEstimateDoesNotFollowTheFaultySensor) {
  const Rows truth = simulate(3, 200);
  const auto estimate = [&](double size) {
    return watch(with_fault(truth, {.sensor = 0, .size = size, .start = 100}))
        .events.at(0)
        .suspects[0]
        .estimate;
  };
  EXPECT_NEAR(estimate(3), estimate(300), 1e-3);
}

TEST(Diagnosis, ASecondFaultIsFoundDuringOrRightAfterTheFirst) {
  for (const Index second : {100, 105, 130, 198, 200, 203, 215}) {
    const Rows rows =
        with_fault(simulate(second, 400), {.sensor = 0, .size = 3, .start = 100, .length = 100});
    const Outcome outcome = watch(with_fault(rows, {.sensor = 7, .size = -2, .start = second}));
    EXPECT_THAT(first_suspects(outcome), testing::UnorderedElementsAre("TI-101", "FI-102"))
        << second << "\n"
        << outcome.story();
  }
}

TEST(Diagnosis, ASensorThatFailsAsAProcessFaultEndsIsNamed) {
  for (const Index start : {290, 300, 310}) {
    const Rows rows = simulate(
        start, 500, [](Plant& plant, Index row) { plant.set_leak(row >= 100 && row < 300 ? 1 : 0); });
    const Outcome outcome = watch(with_fault(rows, {.sensor = 4, .size = 3, .start = start}));
    SCOPED_TRACE(outcome.story());
    const Event last = outcome.alerts().back();
    ASSERT_EQ(last.suspects.size(), 1);
    EXPECT_EQ(last.suspects[0].sensor, "PI-102");
    EXPECT_LT(row_of(last.time), 350);
    // A fault that began before the process recovered may be a lasting effect of the process fault.
    EXPECT_TRUE(last.cause == Cause::kSensor || start < 305);
  }
}

TEST(Diagnosis, ThreeBiasesAtOnceAreThreeSensors) {
  Rows rows = simulate(4, 250);
  for (const std::size_t sensor : {1, 4, 10})
    rows = with_fault(rows, {.sensor = sensor, .size = 3, .start = 100});
  const Outcome outcome = watch(rows);
  EXPECT_THAT(first_suspects(outcome), testing::UnorderedElementsAre("TI-102", "PI-102", "VI-102"))
      << outcome.story();
}

TEST(Diagnosis, ASecondBiasAmongFewSensorsIsOneMoreAlertAndClearsNothing) {
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    const Matrix loadings = Matrix(gaussian(seed, 2, 5)).colwise().normalized();
    const auto five = [&](std::uint64_t draw, Index rows) -> Rows {
      return Matrix(gaussian(draw, rows, 2)) * loadings + 0.1 * Matrix(gaussian(draw + 100, rows, 5));
    };
    Rows rows = five(seed + 20, 2000);
    rows.col(0).tail(1700).array() += 2;
    rows.col(2).tail(800).array() += 1.5;
    const Outcome outcome = watch(rows, prepare(train(five(seed + 40, 3000))));
    const auto is_the_first = [&](const Event& alert) {
      return alert.cause == Cause::kSensor && alert.suspects[0].sensor == "TI-101" &&
             !outcome.cleared_at(alert);
    };
    EXPECT_TRUE(std::ranges::any_of(outcome.alerts(), is_the_first)) << outcome.story();
  }
}

TEST(Diagnosis, ADeadSensorHidesNothingAndRaisesNoFalseAlarms) {
  const Rows dead = with_fault(simulate(5, 5000), {.sensor = 6, .fault = Fault::kMissing, .start = 50});
  const Outcome outcome =
      watch(with_fault(dead, {.sensor = 7, .fault = Fault::kDrift, .size = 2, .start = 4700}));
  EXPECT_THAT(first_suspects(outcome), testing::ElementsAre("FI-101", "FI-102")) << outcome.story();
  EXPECT_GT(outcome.raised_at(outcome.alerts().back()), 4700);
}

TEST(Diagnosis, ALeakIsOneProcessAlertAndBlamesNoInstrument) {
  for (const double ramp : {1.0, 300.0}) {
    const Outcome outcome = watch(simulate(6, 800, [&](Plant& plant, Index row) {
      plant.set_leak(row < 600 ? std::clamp(static_cast<double>(row - 99) / ramp, 0.0, 1.0) : 0);
    }));
    SCOPED_TRACE(outcome.story());
    ASSERT_FALSE(outcome.events.empty());
    const Event alert = outcome.alerts()[0];
    EXPECT_EQ(alert.cause, Cause::kProcess);
    EXPECT_TRUE(ramp > 1 || alert.severity == Severity::kCritical);
    EXPECT_GT(outcome.cleared_at(alert), 600);
    EXPECT_LE(outcome.alerts().size(), ramp > 1 ? 3 : 1);
    for (const Event& other : outcome.alerts())
      EXPECT_TRUE(other.id == alert.id || outcome.cleared_at(other) < 400);
  }
}

TEST(Diagnosis, AHugeMoveInsideTheSubspaceIsARegimeAndHidesNoFault) {
  for (const double size : {8.0, 40.0}) {
    const Pca& pca = plant_model()->model->modes[0].pca;
    Rows rows = simulate(7, 700);
    rows.middleRows(100, 500).rowwise() +=
        size * std::sqrt(pca.variance(0)) * pca.directions.col(0).cwiseProduct(pca.scale).transpose();
    const Outcome outcome = watch(with_fault(rows, {.sensor = 4, .size = 2, .start = 300, .length = 100}));
    SCOPED_TRACE(outcome.story());
    ASSERT_EQ(outcome.alerts().size(), 2);
    EXPECT_EQ(outcome.alerts()[0].cause, Cause::kRegime);
    EXPECT_EQ(outcome.alerts()[1].suspects[0].sensor, "PI-102");
    EXPECT_LT(outcome.cleared_at(outcome.alerts()[1]), 500);
    EXPECT_GT(outcome.cleared_at(outcome.alerts()[0]), 600);
    EXPECT_TRUE(outcome.assessments[200].anomalous);
  }
}

TEST(Diagnosis, SensorsThatCannotBeToldApartAreNamedTogether) {
  const auto twins = [](std::uint64_t seed, Index rows) {
    const Rows shared = gaussian(seed, rows, 1);
    const Rows noise = 0.02 * gaussian(seed + 1, rows, 2);
    const Rows one =
        with_column(simulate(seed, rows), [&](Index row) { return shared(row, 0) + noise(row, 0); });
    return with_column(one, [&](Index row) { return shared(row, 0) + noise(row, 1); });
  };
  Rows rows = twins(30, 130);
  rows.block(100, 12, 30, 1).array() += 0.25;
  const Event event = watch(rows, prepare(train(twins(8, 3000)))).events.at(0);
  ASSERT_EQ(event.suspects.size(), 2);
  EXPECT_THAT((std::vector{event.suspects[0].sensor, event.suspects[1].sensor}),
              testing::UnorderedElementsAre("extra1", "extra2"));
  EXPECT_THAT(event.summary, HasSubstr("cannot tell it from"));
}

TEST(Diagnosis, AStepInALoneSensorIsReportedWithoutClaimingAFault) {
  const auto lone = [](std::uint64_t seed, Index rows) {
    const Rows noise = gaussian(seed, rows, 1);
    return with_column(simulate(seed, rows), [&](Index row) {
      return std::sin(static_cast<double>(row) / 20) + 0.01 * noise(row, 0);
    });
  };
  Rows rows = lone(31, 200);
  rows.block(100, 12, 100, 1).array() -= 1.2;
  const Event event = watch(rows, prepare(train(lone(9, 3000)))).events.at(0);
  EXPECT_EQ(event.suspects[0].sensor, "extra1");
  EXPECT_THAT(event.summary, HasSubstr("the change may be real"));
}

}  // namespace
}  // namespace eigenwatch::test
