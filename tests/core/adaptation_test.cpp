#include <gmock/gmock.h>

#include "core/monitor/candidate_trainer.h"
#include "core/monitor/model_distance.h"
#include "tests/support/plant_data.h"

namespace eigenwatch::test {
namespace {

using testing::HasSubstr;

// Promotes each candidate that may promote itself, and returns how many did.
int adapt(Monitor& monitor, const Rows& rows, CandidateTrainer::Plan plan, Index first_row = 0) {
  const std::shared_ptr<const PreparedModel> approved = monitor.prepared();
  std::optional<CandidateTrainer> trainer;
  int promotions = 0;
  for (Index row = 0; row < rows.rows(); ++row) {
    if (!trainer) trainer.emplace(monitor.prepared()->model, plan);
    const Sample sample{time_of(first_row + row), {rows.row(row).data(), 12}};
    monitor.step(sample);
    trainer->observe(sample, monitor);
    if (!trainer->is_ready()) continue;
    const auto candidate = prepare(trainer->finish());
    trainer.reset();
    if (!plan.accept_all && !measure_distance(*approved, *candidate).is_slight()) continue;
    monitor.adopt(candidate);
    ++promotions;
  }
  return promotions;
}

TEST(Adaptation, ASlowDriftIsNeverAbsorbed) {
  const Rows rows = with_fault(
      simulate(17, 40000), {.sensor = 0, .fault = Fault::kDrift, .size = 0.5, .start = 4000, .ramp = 36000});
  Monitor monitor("pump-1", plant_model());
  EXPECT_GT(adapt(monitor, rows, {2000, 0.5}), 0);
  EXPECT_THAT(monitor.excluded(), testing::ElementsAre(0)) << Outcome{.events = monitor.events()}.story();
  EXPECT_EQ(monitor.open_alerts(), 1) << Outcome{.events = monitor.events()}.story();
}

TEST(Adaptation, FollowsTheSeasons) {
  const Rows rows = simulate(2, 8000, [](Plant& plant, Index) {
    plant.set_realism({.season = 3, .ageing = 0.05, .curvature = 0.05, .heavy_tails = 0.01});
  });
  Monitor monitor("pump-1", prepare(train(rows.topRows(730))));
  EXPECT_GE(adapt(monitor, rows.bottomRows(7270), {730, 0.5}, 730), 5);
}

TEST(Adaptation, ACandidateThatMayNotPromoteItselfSaysWhy) {
  const Rows rows = with_fault(simulate(3, 3000), {.sensor = 4, .size = 1});
  const ModelDistance drift = measure_distance(*plant_model(), *prepare(train(rows)));
  EXPECT_THAT(drift.objection, HasSubstr("PI-102"));
  EXPECT_NEAR(drift.absorbed[4], spread_of(4), 0.1 * spread_of(4));
}

TEST(Adaptation, AcceptingANewNormalDoesNotLearnASuspectsFault) {
  const Rows rows = with_fault(simulate(4, 5000), {.sensor = 4, .size = 2, .start = 200});
  Monitor monitor("pump-1", plant_model());
  watch(monitor, rows.topRows(400));
  EXPECT_EQ(adapt(monitor, rows.bottomRows(4600), {3000, 0.9, true}, 400), 1);
  EXPECT_NEAR(measure_distance(*plant_model(), *monitor.prepared()).absorbed[4], 0, 0.1 * spread_of(4));
  EXPECT_THAT(monitor.excluded(), testing::ElementsAre(4));
}

}  // namespace
}  // namespace eigenwatch::test
