#include <gmock/gmock.h>

#include "tests/support/plant_data.h"

namespace eigenwatch::test {
namespace {

using testing::HasSubstr;

// The model is quiet on normal running, and still names a small bias.
void expect_good_model(const Model& model,
                       const std::function<Rows(const Rows&)>& transform = std::identity()) {
  const auto prepared = prepare(model);
  const Outcome normal = watch(transform(simulate(50, 2000)), prepared);
  EXPECT_LT(normal.anomalous_share(), 0.01) << normal.story() << notes_of(model);
  const Outcome faulty =
      watch(transform(with_fault(simulate(51, 300), {.sensor = 6, .size = 0.5, .start = 100})), prepared);
  ASSERT_EQ(faulty.alerts().size(), 1) << faulty.story() << notes_of(model);
  EXPECT_EQ(faulty.alerts()[0].suspects[0].sensor, "FI-101");
}

TEST(Training, ChoosesThePlantedRank) {
  for (const Index rank : {1, 3, 5}) {
    const Rows rows =
        gaussian(rank, 800, rank) * gaussian(10 + rank, rank, 20) + 0.1 * gaussian(20 + rank, 800, 20);
    EXPECT_EQ(train(rows).modes[0].pca.components(), rank);
  }
}

TEST(Training, TakesARankOrAVarianceTarget) {
  const Rows rows = simulate(1, 500);
  EXPECT_EQ(train(rows, {.components = 7}).modes[0].pca.components(), 7);
  const Pca pca = train(rows, {.variance = 0.8}).modes[0].pca;
  EXPECT_GE(pca.explained(pca.components()), 0.8);
  EXPECT_LT(pca.explained(pca.components() - 1), 0.8);
  EXPECT_THAT(error_of([&] { train(rows, {.components = 13}); }), HasSubstr("at most 12"));
}

TEST(Training, TheFalseAlarmRateHoldsOnNewData) {
  for (const double rate : {0.05, 0.01, 0.001}) {
    double share = 0;
    for (std::uint64_t seed = 0; seed < 8; ++seed) {
      share +=
          watch(simulate(100 + seed, 25000), prepare(train(simulate(seed, 5000), {.false_alarm_rate = rate})))
              .anomalous_share() /
          8;
    }
    EXPECT_LT(share, 1.6 * rate);
    EXPECT_GT(share, rate / 5);
  }
}

TEST(Training, AStreamLongerThanItsSampleKeepsEveryRowExactly) {
  const Rows rows = simulate(3, 9001);
  const Pca whole = train(rows).modes[0].pca;
  const Model streamed = train(rows, {.sample_rows = 2048});
  EXPECT_EQ(streamed.rows(), 9001);
  EXPECT_LT((streamed.modes[0].pca.singular_values - whole.singular_values).norm(), 1e-9);
  expect_good_model(streamed);
}

TEST(Training, OddColumnsGiveAGoodModel) {
  const auto transform = [](const Rows& rows) {
    Rows odd = with_column(rows, [](Index) { return 42.1; });
    odd = with_column(odd, [&](Index row) { return rows(row, 2); });
    odd = with_column(odd, [](Index row) { return row / 37 % 2; });
    odd.col(0) = 1e9 + 0.005 * odd.col(0).array();
    odd.col(1) *= 1e-12;
    return odd;
  };
  const Model model = train(transform(simulate(4, 2000)));
  EXPECT_EQ(model.sensors[12].role, Role::kConstant);
  EXPECT_EQ(model.sensors[14].role, Role::kSwitch);
  EXPECT_TRUE(model.modes[0].pca.singular_values.allFinite());
  expect_good_model(model, transform);
}

TEST(Training, LeavesOutEmptyColumnsAndCounters) {
  const Model model = train(with_column(with_column(simulate(5, 1000), [](Index) { return kNoValue; }),
                                        [](Index row) { return row % 400; }));
  EXPECT_EQ(model.sensors.size(), 12);
  EXPECT_THAT(notes_of(model), HasSubstr("empty or nearly so: extra1"));
  EXPECT_THAT(notes_of(model), HasSubstr("counters: extra2"));
}

TEST(Training, FewerRowsThanSensorsGiveFiniteScores) {
  const Rows rows = gaussian(6, 130, 3) * gaussian(7, 3, 60) + 0.1 * gaussian(8, 130, 60);
  const Outcome outcome = watch(rows.bottomRows(100), prepare(train(rows.topRows(30))));
  for (const Assessment& assessment : outcome.assessments) EXPECT_LT(assessment.score, 2);
  EXPECT_TRUE(outcome.events.empty()) << outcome.story();
}

TEST(Training, LimitsHoldWhereRowsAreFewForTheSensors) {
  for (const Index count : {250, 500, 1050}) {
    const Rows rows = gaussian(6, count + 300, 5) * gaussian(7, 5, 210) + 0.1 * gaussian(8, count + 300, 210);
    const Outcome outcome = watch(rows.bottomRows(300), prepare(train(rows.topRows(count))));
    EXPECT_LT(outcome.anomalous_share(), 0.01) << count;
  }
}

TEST(Training, RefusesWhatCannotGiveAModel) {
  EXPECT_THAT(error_of([] { train(simulate(1, 19)); }), HasSubstr("needs at least 20"));
  EXPECT_THAT(error_of([] { train(Rows::Constant(100, 3, 7)); }), HasSubstr("two that vary"));
  EXPECT_THAT(error_of([] { train(Rows::Constant(100, 3, kNoValue)); }), HasSubstr("empty"));
  EXPECT_THAT(error_of([] { train(simulate(1, 100), {.false_alarm_rate = 1}); }), HasSubstr("1% is 0.01"));
  EXPECT_THAT(error_of([] { train(simulate(1, 100), {.drivers = {"nothing"}}); }),
              HasSubstr("no sensor nothing"));
  EXPECT_THAT(error_of([] { train(Rows::Zero(1, 2001)); }), HasSubstr("at most 2000"));
}

TEST(Training, AFifthOfTheReadingsMissingCostsLittle) {
  Rows rows = simulate(9, 3000);
  Random random(9);
  for (double& reading : rows.reshaped()) reading = random.uniform(0, 1) < 0.2 ? kNoValue : reading;
  const Model model = train(rows);
  EXPECT_EQ(model.modes[0].pca.components(), 3);
  expect_good_model(model);
}

TEST(Training, LeavesOutSpikesCodesAndImpossibleReadings) {
  Rows rows = simulate(10, 3000);
  for (Index row = 50; row < 3000; row += 97) rows(row, row % 12) += 6 * spread_of(row % 12);
  rows.block(700, 3, 200, 1).setConstant(-9999);
  rows(1500, 5) = 3.4e38;
  const Model model = train(rows);
  EXPECT_THAT(notes_of(model), HasSubstr("Took -9999 as a code for a missing reading, 200 times"));
  EXPECT_THAT(notes_of(model), HasSubstr("spikes"));
  EXPECT_THAT(notes_of(model), HasSubstr("impossible"));
  expect_good_model(model);
}

TEST(Training, LeavesOutAFaultyStretch) {
  for (const Fault fault : {Fault::kBias, Fault::kStuck}) {
    const Model model = train(with_fault(
        simulate(11, 3000), {.sensor = 6, .fault = fault, .size = 3, .start = 1000, .length = 300}));
    EXPECT_THAT(notes_of(model), HasSubstr("FI-101"));
    EXPECT_NEAR(model.rows(), 2700, 10);
    expect_good_model(model);
  }
}

TEST(Training, LeavesOutAShutdownAndALeak) {
  Rows rows =
      simulate(12, 4000, [](Plant& plant, Index row) { plant.set_leak(row >= 3000 && row < 3200 ? 1 : 0); });
  rows.middleRows(1000, 400) = 0.01 * gaussian(1, 400, 12);
  const Model model = train(rows);
  EXPECT_EQ(model.modes.size(), 1);
  EXPECT_THAT(notes_of(model), HasSubstr("shutdown"));
  EXPECT_NEAR(model.rows(), 3400, 30);
  expect_good_model(model);
}

TEST(Training, SaysWhatItCannotPromise) {
  const Rows noise = gaussian(13, 500, 1);
  const std::string notes =
      notes_of(train(with_column(simulate(13, 500), [&](Index row) { return noise(row, 0); })));
  EXPECT_THAT(notes, HasSubstr("too few to confirm a false-alarm rate of 0.1%"));
  EXPECT_THAT(notes, HasSubstr("own range and movement: extra1."));
}

TEST(Updating, EqualsAFitOnAllTheRows) {
  const Rows rows = simulate(14, 3000);
  const Model updated = update(train(rows.topRows(2000)), rows.bottomRows(1000));
  EXPECT_EQ(updated.rows(), 3000);
  EXPECT_LT((updated.modes[0].pca.singular_values - train(rows).modes[0].pca.singular_values).norm(), 1e-9);
  expect_good_model(updated);
  EXPECT_EQ(update(updated, rows.topRows(500), {.forget = 0.5}).rows(), 2000);
}

TEST(Updating, AnAcceptedRegimeStopsAlertingAndTheOldOneStaysKnown) {
  const auto high = [](Plant& plant, Index) { plant.set_load(12); };
  const Rows later = simulate(16, 1050, high).bottomRows(1000);
  EXPECT_FALSE(watch(later).events.empty());
  const Model updated = update(*plant_model()->model, simulate(15, 650, high).bottomRows(600));
  EXPECT_EQ(updated.modes.size(), 2);
  EXPECT_EQ(watch(later, prepare(updated)).story(), "");
  expect_good_model(updated);
}

}  // namespace
}  // namespace eigenwatch::test
