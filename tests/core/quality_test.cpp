// Lower bounds on quality, for a plant with seasons, ageing, curved relations and heavy tails. A row is an
// hour.
#include <gmock/gmock.h>

#include <map>

#include "core/monitor/detection_limits.h"
#include "core/train/training_notes.h"
#include "tests/support/plant_data.h"

namespace eigenwatch::test {
namespace {

constexpr Index kYear = 8760;
constexpr Index kMonth = kYear / 12;

Rows real_plant(std::uint64_t seed, Index rows) {
  return simulate(seed, rows, [](Plant& plant, Index) {
    plant.set_realism({.season = 3, .ageing = 0.1, .curvature = 0.05, .heavy_tails = 0.01});
  });
}

double share_under_alarm(const Outcome& outcome, Index first_row) {
  std::map<std::string, Severity> open;
  auto event = outcome.events.begin();
  double rows = 0;
  for (Index row = 0; row < std::ssize(outcome.assessments); ++row) {
    for (; event != outcome.events.end() && row_of(event->time) <= first_row + row; ++event)
      open[event->id] = event->change == Change::kCleared ? Severity::kAdvisory : event->severity;
    rows +=
        std::ranges::any_of(open, [](const auto& one) { return one.second > Severity::kAdvisory; }) ? 1 : 0;
  }
  return rows / static_cast<double>(outcome.assessments.size());
}

struct Figures {
  double under_alarm = 0;  // of the healthy year after training
  double steps_named = 0;
  double drifts_named = 0;
};

Figures measure(Index training) {
  constexpr int kPlants = 3;
  Figures figures;
  for (int seed = 1; seed <= kPlants; ++seed) {
    const Rows rows = real_plant(seed, training + kYear);
    const auto model = prepare(train(rows.topRows(training)));
    const auto watch_year = [&](const Rows& year) {
      Monitor monitor("pump-1", model);
      return watch(monitor, year, training);
    };
    const Rows year = rows.bottomRows(kYear);
    figures.under_alarm += share_under_alarm(watch_year(year), training) / kPlants;
    for (std::size_t sensor = 0; sensor < 12; ++sensor) {
      const Index start = 300 + 600 * static_cast<Index>((sensor + 4 * seed) % 12);
      const auto share_named = [&](Fault fault, Index length) {
        const InjectedFault injected{
            .sensor = sensor, .fault = fault, .size = 1.5, .start = start, .ramp = length};
        const auto names_it = [&](const Event& event) {
          return row_of(event.time) >= training + start && event.cause == Cause::kSensor &&
                 event.severity > Severity::kAdvisory && event.suspects[0].sensor == plant_names()[sensor];
        };
        const Outcome outcome = watch_year(with_fault(year.topRows(start + length), injected));
        return std::ranges::any_of(outcome.events, names_it) ? 1.0 / (12 * kPlants) : 0;
      };
      figures.steps_named += share_named(Fault::kBias, 100);
      figures.drifts_named += share_named(Fault::kDrift, 2 * kMonth);
    }
  }
  return figures;
}

TEST(Quality, FittedOnAMonth) {
  const Figures figures = measure(kMonth);
  EXPECT_LT(figures.under_alarm, 0.04);
  EXPECT_GT(figures.steps_named, 0.9);
  EXPECT_GT(figures.drifts_named, 0.85);
}

TEST(Quality, FittedOnAYear) {
  const Figures figures = measure(kYear);
  EXPECT_LT(figures.under_alarm, 0.05);
  EXPECT_GT(figures.steps_named, 0.9);
  EXPECT_GT(figures.drifts_named, 0.85);
}

TEST(Quality, AFastAssetGetsNoWarningsByChance) {
  constexpr Index kTraining = 200'000;
  const auto model = prepare(train(simulate(1, kTraining)));
  for (const std::uint64_t seed : {2, 3, 4}) {
    for (const Event& event : watch(simulate(seed, kTraining), model).events)
      EXPECT_EQ(event.severity, Severity::kAdvisory) << event.summary;
  }
}

TEST(Seasons, AreOneAdvisoryAndNoReadingIsReplaced) {
  const Rows rows =
      simulate(2, kYear, [](Plant& plant, Index) { plant.set_realism({.season = 6, .curvature = 0.05}); });
  Monitor monitor("pump-1", prepare(train(rows.topRows(kMonth))));
  int replaced = 0;
  for (Index row = kMonth; row < kYear; ++row) {
    monitor.step({time_of(row), {rows.row(row).data(), 12}});
    for (std::size_t sensor = 0; sensor < 12; ++sensor)
      replaced += monitor.validated(sensor).estimated ? 1 : 0;
  }
  EXPECT_EQ(replaced, 0);
  const Outcome outcome{.events = monitor.events()};
  for (const Event& event : outcome.events) EXPECT_EQ(event.severity, Severity::kAdvisory) << event.summary;
  const std::vector<Event> alerts = outcome.alerts();
  const auto is_summer = [&](const Event& alert) {
    return outcome.raised_at(alert) < kYear * 7 / 12 &&
           outcome.cleared_at(alert).value_or(kYear) > kYear * 5 / 12;
  };
  ASSERT_EQ(std::ranges::count_if(alerts, is_summer), 1) << outcome.story();
  EXPECT_EQ(std::ranges::find_if(alerts, is_summer)->cause, Cause::kRegime);
}

TEST(Seasons, DoNotEndOrMoveTheAlertOnABiasThatRemains) {
  const Rows rows = simulate(3, kYear, [](Plant& plant, Index) {
    plant.set_realism({.season = 6, .ageing = 0.1, .curvature = 0.1, .heavy_tails = 0.01});
  });
  const auto model = prepare(train(rows.topRows(kMonth)));
  for (std::size_t sensor = 3; sensor < 9; ++sensor) {
    Monitor monitor("pump-1", model);
    const Outcome outcome = watch(
        monitor, with_fault(rows.bottomRows(kYear - kMonth), {.sensor = sensor, .size = 3, .start = 300}),
        kMonth);
    const auto first = std::ranges::find_if(
        outcome.events, [](const Event& event) { return row_of(event.time) >= kMonth + 300; });
    ASSERT_NE(first, outcome.events.end());
    for (const Event& event : outcome.events) {
      if (event.id != first->id) continue;
      EXPECT_NE(event.change, Change::kCleared) << event.summary;
      EXPECT_EQ(event.suspects[0].sensor, plant_names()[sensor]) << event.summary;
      EXPECT_GT(event.suspects[0].size, 2 * spread_of(sensor)) << event.summary;
    }
  }
}

TEST(Capabilities, TheSmallestStepIsFoundAndAThirdOfItIsNot) {
  const std::vector<Capability> sensors = capabilities(*plant_model(), 0);
  int found = 0;
  int found_third = 0;
  for (std::size_t sensor = 0; sensor < 12; ++sensor) {
    const auto warns = [&](double size) {
      const Outcome outcome = watch(with_fault(
          simulate(30 + sensor, 400), {.sensor = sensor, .size = size / spread_of(sensor), .start = 300}));
      return std::ranges::any_of(outcome.events,
                                 [](const Event& event) { return event.severity > Severity::kAdvisory; });
    };
    found += warns(sensors[sensor].smallest_step) ? 1 : 0;
    found_third += warns(sensors[sensor].smallest_step / 3) ? 1 : 0;
  }
  EXPECT_GE(found, 10);
  EXPECT_LE(found_third, 2);
}

TEST(Capabilities, ASensorThatTheOthersDoNotExplainIsNotCalledChecked) {
  const Rows noise = gaussian(4, 3000, 1);
  const auto model = prepare(train(with_column(simulate(1, 3000), [&](Index row) { return noise(row, 0); })));
  EXPECT_EQ(capabilities(*model, 0)[0].role, "checked");
  EXPECT_EQ(capabilities(*model, 0)[12].role, "unrelated");
}

TEST(Capabilities, AFitOnAsFewRowsAsSensorsPromisesNoRateAndStaysQuiet) {
  Plant plant(3, 96);
  Rows rows(2100, 96);
  for (Index row = 0; row < rows.rows(); ++row) std::ranges::copy(plant.next(), rows.row(row).begin());
  const Model model = train(rows.topRows(100));
  EXPECT_FALSE(shows_false_alarms(model, model.modes[0]));
  Monitor monitor("pump-1", prepare(model));
  const Outcome outcome = watch(monitor, rows.bottomRows(2000), 100);
  EXPECT_LT(share_under_alarm(outcome, 100), 0.05) << outcome.story();
}

TEST(Capabilities, AFewWildRowsDoNotInflateTheTextbookLimits) {
  Rows rows = simulate(1, 3000);
  for (Index row = 50; row < rows.rows(); row += 150)
    rows.block(row, row / 150 % 12, 3, 1).array() += 40 * spread_of(row / 150 % 12);
  const PcaStatistics wild = train(rows).modes[0].pca_statistics_limits;
  const PcaStatistics& clean = plant_model()->model->modes[0].pca_statistics_limits;
  EXPECT_LT(wild.t2, 20 * clean.t2);
  EXPECT_LT(wild.spe, 20 * clean.spe);
}

}  // namespace
}  // namespace eigenwatch::test
