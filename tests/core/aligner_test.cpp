#include "core/align/aligner.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/plant_data.h"

namespace eigenwatch::test {
namespace {

// Two tags, and the samples made of them as "seconds:a,b".
struct TwoTags {
  std::string made;
  Aligner aligner;

  explicit TwoTags(AlignOptions options = {.period = 1s, .max_age = 5s, .longest_fill = 10s})
      : aligner(2, std::move(options), [this](const Sample& sample) {
          made +=
              fmt::format("{:g}:{} ", to_seconds(sample.time - time_of(0)), fmt::join(sample.values, ","));
        }) {}

  void push(double seconds, double a, double b) {
    const std::array values{a, b};
    aligner.push({time_of(0) + std::chrono::milliseconds(std::llround(1000 * seconds)), 0, values});
  }

  std::string finish() {
    aligner.finish();
    return made;
  }
};

TEST(Aligning, TagsMergeAndARepeatStartsTheNextSample) {
  TwoTags tags;
  tags.push(0, 1, kAbsent);
  tags.push(0, kAbsent, 2);
  EXPECT_EQ(tags.made, "0:1,2 ");  // whole, so it waits for nothing
  tags.push(0, 3, kAbsent);
  tags.push(0, 4, 5);
  EXPECT_EQ(tags.finish(), "0:1,2 0:3,2 0:4,5 ");
}

TEST(Aligning, TagsPolledOneAfterAnotherAreOneSample) {
  TwoTags tags;
  for (const double second : {0, 1, 2, 3, 4}) {
    tags.push(second, second, kAbsent);
    tags.push(second + 0.25, kAbsent, 10 + second);
  }
  EXPECT_EQ(tags.finish(), "0.25:0,10 1.25:1,11 2.25:2,12 3.25:3,13 4.25:4,14 ");
}

TEST(Aligning, AValueIsCarriedForwardUpToItsAgeOrABadQualityAndNeverEarly) {
  TwoTags tags;
  tags.push(0, 1, kAbsent);
  tags.push(1, 2, 7);
  tags.push(3, 3, kAbsent);
  tags.push(7, kNoValue, kAbsent);
  tags.push(8, kAbsent, 8);
  EXPECT_EQ(tags.finish(), "0:1,nan 1:2,7 2:2,7 3:3,7 4:3,7 5:3,7 6:3,7 7:nan,nan 8:nan,8 ");
}

TEST(Aligning, FasterReadingsAreResampledByMeanOrLast) {
  for (const auto& [resampling, expected] :
       {std::pair{Resampling::kMean, "2:1.5,1 4:3.5,1 "}, {Resampling::kLast, "2:2,1 4:4,1 "}}) {
    TwoTags tags({.period = 2s, .resampling = resampling, .on_grid = true, .max_age = 5s});
    for (const double second : {1, 2, 3, 4}) tags.push(second, second, second == 3 ? 1e308 : 1);
    EXPECT_EQ(tags.finish(), expected);
  }
}

TEST(Aligning, LateReadingsAreCountedAndDropped) {
  TwoTags tags;
  for (const double second : {5, 6, 2, 7, 3, 4, 8}) tags.push(second, second, 0);
  EXPECT_EQ(tags.finish(), "5:5,0 6:6,0 7:7,0 8:8,0 ");
  EXPECT_EQ(tags.aligner.late(), 3);
}

TEST(Aligning, AWildTimestampOrAClockSetBackLosesNothing) {
  TwoTags tags;
  tags.push(1e9, 0, 0);
  for (int second = 0; second < 20; ++second) tags.push(second, second, 0);
  EXPECT_EQ(std::ranges::count(tags.finish(), ':'), 21);
  EXPECT_EQ(tags.aligner.late(), 0);
}

TEST(Aligning, AResendIsNoClockSetBack) {
  TwoTags tags;
  for (int second = 0; second < 50; ++second) tags.push(second, second, 0);
  for (int second = 20; second < 60; ++second) tags.push(second, second, 0);
  EXPECT_EQ(std::ranges::count(tags.finish(), ':'), 60);
  EXPECT_EQ(tags.aligner.late(), 30);
}

TEST(Aligning, ALeapAheadIsAcceptedOnlyOnceOthersFollow) {
  TwoTags tags;
  for (const double second : {0.0, 1e9, 1.0, 9000.0, 9001.0}) tags.push(second, 1, 2);
  EXPECT_EQ(tags.made, "0:1,2 1:1,2 ");
  tags.push(9002, 1, 2);
  EXPECT_EQ(tags.made, "0:1,2 1:1,2 9000:1,2 9001:1,2 9002:1,2 ");
  EXPECT_EQ(tags.aligner.late(), 1);
}

Outcome watch_aligned(const std::shared_ptr<const PreparedModel>& model, const Rows& rows) {
  Monitor monitor("pump-1", model);
  Outcome outcome;
  Aligner aligner(12, alignment_for(*model->model, {.silence = monitor.silence_limit()}),
                  [&](const Sample& sample) { outcome.assessments.push_back(monitor.step(sample)); });
  for (Index row = 0; row < rows.rows(); ++row) aligner.push({time_of(row), 0, {rows.row(row).data(), 12}});
  outcome.events = monitor.events();
  return outcome;
}

TEST(Aligning, AModelOfMeansWorksOnTheFasterStream) {
  const Rows history = simulate(1, 15000);
  Trainer trainer(sensors_named(plant_names()), {});
  for (Index row = 0; row < 15000; row += 5) {
    const Vector mean = history.middleRows(row, 5).colwise().mean();
    trainer.add(time_of(row), {mean.data(), 12});
  }
  const Outcome outcome = watch_aligned(
      prepare(trainer.finish()), with_fault(simulate(2, 5000), {.sensor = 1, .size = 1, .start = 4500}));
  EXPECT_NEAR(outcome.assessments.size(), 1000, 4);
  ASSERT_EQ(outcome.alerts().size(), 1) << outcome.story();
  EXPECT_GT(outcome.raised_at(outcome.alerts()[0]), 4500);
}

TEST(Aligning, ASteadyTagIsNotDeadButOneThatNoLongerFitsIs) {
  // Each tag reports only when it has moved by a tenth of its spread, and FI-101 stops at row 2000.
  Rows rows = simulate(3, 2200);
  for (Index sensor = 0; sensor < 12; ++sensor) {
    double reported = 0;
    for (Index row = 0; row < rows.rows(); ++row) {
      const bool reports =
          std::abs(rows(row, sensor) - reported) > 0.05 * spread_of(sensor) && (sensor != 6 || row < 2000);
      (reports ? reported : rows(row, sensor)) = reports ? rows(row, sensor) : kAbsent;
    }
  }
  const Outcome outcome = watch_aligned(plant_model(), rows);
  ASSERT_EQ(outcome.alerts().size(), 1) << outcome.story();
  EXPECT_EQ(outcome.alerts()[0].cause, Cause::kData);
  EXPECT_THAT(outcome.alerts()[0].summary, testing::StartsWith("FI-101 has stopped reporting"));
}

}  // namespace
}  // namespace eigenwatch::test
