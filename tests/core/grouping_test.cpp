#include "core/group/grouping.h"

#include <gmock/gmock.h>

#include <map>

#include "core/simulate/site.h"
#include "tests/support/plant_data.h"

namespace eigenwatch::test {
namespace {

using testing::ElementsAre;
using testing::Pair;

Grouping grouped(const Rows& rows, GroupOptions options = {.period = Site::kPeriod}) {
  const auto width = static_cast<std::size_t>(rows.cols());
  const SamplePass pass = [&](const auto& take) {
    for (Index row = 0; row < rows.rows(); ++row)
      take(time_of(0) + row * Site::kPeriod, {rows.row(row).data(), width});
  };
  return group_tags(width, pass, options);
}

// Hubert and Arabie's index. An ungrouped tag counts as a group of its own.
double adjusted_rand_index(const Site& site, const Grouping& grouping) {
  std::map<std::size_t, double> units;
  for (std::size_t tag = 0; tag < site.names().size(); ++tag) ++units[site.unit_of(tag)];
  const auto pairs = [](double count) { return count * (count - 1) / 2; };
  double true_pairs = 0;
  double found_pairs = 0;
  double both = 0;
  for (const auto& [unit, count] : units) true_pairs += pairs(count);
  for (const Grouping::Group& group : grouping.groups) {
    std::map<std::size_t, double> members;
    for (const std::size_t tag : group.tags) ++members[site.unit_of(tag)];
    for (const auto& [unit, count] : members) both += pairs(count);
    found_pairs += pairs(static_cast<double>(group.tags.size()));
  }
  const double chance = true_pairs * found_pairs / pairs(static_cast<double>(site.names().size()));
  return (both - chance) / ((true_pairs + found_pairs) / 2 - chance);
}

TEST(Groups, FortyUnitsAreFoundUnderASharedDayAndTrend) {
  Site site(1, {.lone_tags = 10});
  const Grouping grouping = grouped(simulate(site, 3000));
  EXPECT_GE(adjusted_rand_index(site, grouping), 0.95);
  EXPECT_EQ(std::ranges::count_if(grouping.ungrouped,
                                  [&](const auto& tag) { return site.unit_of(tag.first) >= 40; }),
            10);
}

TEST(Groups, NeitherSlowCausesNorSharedWeatherNorGapsHideTheUnits) {
  std::uint64_t seed = 2;
  for (const Site::Design& design :
       {Site::Design{.units = 12, .memory = 0.998}, {.units = 12, .weather = 1.5}, {.units = 3}}) {
    Site site(++seed, design);
    Rows rows = simulate(site, 4000);
    Random random(seed);
    for (double& reading : rows.reshaped()) reading = random.uniform(0, 1) < 0.03 ? kNoValue : reading;
    for (Index row = 50; row < rows.rows(); row += 97) rows.row(row).setConstant(-9999);
    EXPECT_GE(adjusted_rand_index(site, grouped(rows)), 0.95) << seed;
  }
}

TEST(Groups, TagsThatShareOnlyADayAndATrendRelateToNothingEvenWithoutTimes) {
  Site site(6, {.units = 0, .lone_tags = 80, .memory = 0.999});
  const Rows rows = simulate(site, 5000);
  EXPECT_EQ(grouped(rows).ungrouped.size(), 80);
  EXPECT_EQ(grouped(rows, {}).ungrouped.size(), 80);
}

TEST(Groups, EveryTagIsInOnePlaceAndNoGroupIsTooLargeOnAnyThreads) {
  for (const std::size_t most : {2, 7, 20}) {
    Site site(most, {.units = 4, .least_tags = 30});
    const Rows rows = simulate(site, 1000);
    const Grouping grouping = grouped(rows, {most, Site::kPeriod});
    std::vector<int> places(site.names().size());
    for (const auto& [tag, why] : grouping.ungrouped) ++places[tag];
    for (const Grouping::Group& group : grouping.groups) {
      EXPECT_THAT(group.tags, testing::SizeIs(testing::AllOf(testing::Ge(2), testing::Le(most))));
      for (const std::size_t tag : group.tags) ++places[tag];
    }
    EXPECT_THAT(places, testing::Each(1));
    EXPECT_LT(grouping.ungrouped.size(), places.size() / 4);
    EXPECT_TRUE(std::ranges::equal(grouped(rows, {most, Site::kPeriod, 3}).groups, grouping.groups, {},
                                   &Grouping::Group::tags, &Grouping::Group::tags));
  }
}

TEST(Groups, CopiesOfOneTagAreSplitToSizeAndTagsThatCannotRelateSayWhy) {
  Rows rows = gaussian(1, 600, 1).replicate(1, 14);
  rows.col(10).setConstant(3);
  rows.col(11).setConstant(kNoValue);
  rows.col(12) = (gaussian(2, 600, 1).array() > 0).cast<double>();
  rows.col(13) = gaussian(3, 600, 1);
  const Grouping grouping = grouped(rows, {.most_tags = 5});
  std::vector<std::pair<std::size_t, UngroupedReason>> ungrouped = grouping.ungrouped;
  EXPECT_THAT(ungrouped,
              ElementsAre(Pair(10, UngroupedReason::kConstant), Pair(11, UngroupedReason::kUnusable),
                          Pair(12, UngroupedReason::kSwitch), Pair(13, UngroupedReason::kUnrelated)));
  for (const Grouping::Group& group : grouping.groups) EXPECT_LE(group.tags.size(), 5);
  EXPECT_THAT(error_of([&] { grouped(rows.topRows(30)); }), testing::HasSubstr("30 rows cannot show"));
}

}  // namespace
}  // namespace eigenwatch::test
