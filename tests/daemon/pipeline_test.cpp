// The daemon's decisions, in simulated time.
#include "daemon/asset/model_change.h"
#include "tests/support/plant_fixture.h"
#include "tests/support/simulated_daemon.h"

namespace eigenwatch::test {
namespace {

using InputState = AssetPipeline::InputState;
using testing::IsEmpty;

class Pipeline : public PlantFixture {
 protected:
  // Pumps with the default silence limit of 10 s.
  static Json pumps(int count) {
    Json config = daemon_config({{"assets", nullptr}});
    for (int i = 1; i <= count; ++i)
      config["assets"][fmt::format("pump-{}", i)] = {{"model", "pump-1.model.json"}};
    return config;
  }

  [[nodiscard]] std::vector<std::string> rows(Index from, Index to,
                                              const std::string& asset = "pump-1") const {
    return messages_between(troubled(), from, to, asset);
  }

  // No file can give this rate. Training a candidate throws on it, in the middle of scoring.
  static void break_pump_1(AssetPipeline::AssetStart& start) {
    if (start.settings.name != "pump-1") return;
    Model model = start.models.in_service().model();
    model.false_alarm_rate = 0.3;
    model.hash = std::string(64, 'b');
    start.models.install(LoadedModel({std::make_shared<Model>(model), "{}"}), true);
    start.models.mark_saved();
  }

  static std::string change_model(SimulatedDaemon& daemon, ActionType type, const std::string& sensor = "") {
    ModelChange change(daemon.asset(), {.type = type, .asset = "pump-1", .by = "ann", .sensor = sensor});
    change.prepare();
    return change.apply(daemon.asset());
  }
};

TEST_F(Pipeline, SilenceIsRaisedAtItsLimitAndClearedByData) {
  SimulatedDaemon daemon(pumps(1));
  daemon.send(rows(0, 50));
  daemon.wait(10s);
  EXPECT_THAT(daemon.events(), IsEmpty());
  daemon.wait(1h);
  ASSERT_EQ(daemon.events().size(), 1);
  EXPECT_EQ(daemon.events()[0].summary, "No data for 10 s.");
  daemon.send(rows(50, 51));
  EXPECT_EQ(daemon.alerts().open_alert_count(), 0);
}

TEST_F(Pipeline, NeitherABacklogNorAnUnreachableBrokerIsSilence) {
  SimulatedDaemon daemon(pumps(1));
  daemon.send(rows(0, 50));
  daemon.wait(1h, InputState::kBacklog);
  daemon.wait(1h, InputState::kUnreachable);
  daemon.wait(10s);
  EXPECT_THAT(daemon.events(), IsEmpty());
  daemon.wait(1s);
  EXPECT_EQ(daemon.events().size(), 1);
}

TEST_F(Pipeline, ASilentInputIsOneAlertForAllItsAssets) {
  SimulatedDaemon daemon(pumps(3));
  for (const char* asset : {"pump-1", "pump-2", "pump-3"}) daemon.send(rows(0, 50, asset));
  daemon.wait(1h);
  ASSERT_EQ(daemon.events().size(), 1);
  EXPECT_EQ(daemon.events()[0].asset, "gateway");
  EXPECT_THAT(daemon.events()[0].summary, HasSubstr("It feeds 3 assets"));
}

TEST_F(Pipeline, GatewaysGetFiveMinutesAtTheStartAndARestartRepeatsNoAlert) {
  SimulatedDaemon daemon(pumps(2));
  daemon.wait(5min);
  EXPECT_THAT(daemon.events(), IsEmpty());
  daemon.wait(1s);
  daemon.start();
  daemon.wait(1h);
  ASSERT_EQ(daemon.events().size(), 1);
  EXPECT_EQ(daemon.events()[0].asset, kAllInputs);
}

TEST_F(Pipeline, ASilenceFromBeforeARestartIsNotRaisedAgain) {
  SimulatedDaemon daemon(pumps(1));
  daemon.send(rows(0, 50));
  daemon.wait(1min);
  daemon.start();
  daemon.wait(1h);
  EXPECT_EQ(daemon.events().size(), 1);
}

TEST_F(Pipeline, MaintenanceIsQuietUntilItsTimeIsUp) {
  SimulatedDaemon daemon(pumps(1));
  daemon.send(rows(0, 50));
  daemon.act(
      {.type = ActionType::kMaintain, .asset = "pump-1", .by = "ann", .until = daemon.clock().wall() + 8h});
  daemon.send(rows(50, 1200));
  daemon.wait(8h - 1s);
  EXPECT_THAT(daemon.events(), IsEmpty());
  EXPECT_TRUE(daemon.asset().maintenance().covers_asset());
  daemon.wait(1s);
  EXPECT_EQ(daemon.records("action").back()["by"], "the clock");
  daemon.wait(11s);
  EXPECT_EQ(daemon.events().size(), 1);
}

TEST_F(Pipeline, ASampleThatLacksATagIsScoredOnceThatIsOverdue) {
  SimulatedDaemon daemon(pumps(1));
  daemon.send(rows(0, 50));
  daemon.send({fmt::format(R"({{"asset":"pump-1","time":"{}","values":{{"TI-101":71}}}})",
                           format_time(time_of(50)))});
  daemon.wait(1s);
  EXPECT_EQ(daemon.asset().metrics().samples(), 50);
  daemon.wait(1s);
  EXPECT_EQ(daemon.asset().metrics().samples(), 51);
}

TEST_F(Pipeline, AfterACrashRepeatedSamplesAreSkippedForAMinuteAtMost) {
  SimulatedDaemon daemon(daemon_config());
  daemon.send(rows(0, 250));
  daemon.start();
  daemon.send(rows(0, 20));
  EXPECT_EQ(daemon.asset().metrics().samples(), 250);
  daemon.wait(61s);
  daemon.send(rows(20, 30));
  EXPECT_EQ(daemon.asset().metrics().samples(), 260);
}

TEST_F(Pipeline, AnExceptionDropsOneAssetToRawChecksUntilItIsReloaded) {
  SimulatedDaemon daemon(pumps(2));
  daemon.start(break_pump_1);
  EXPECT_EQ(daemon.asset().state(), AssetState::kWatching);
  daemon.send(rows(0, 1));
  EXPECT_EQ(daemon.asset().state(), AssetState::kProbing);
  ASSERT_EQ(daemon.events().size(), 1);
  EXPECT_EQ(daemon.events()[0].severity, Severity::kCritical);
  EXPECT_THAT(daemon.events()[0].summary, HasSubstr("the false-alarm rate is 0.3"));
  EXPECT_FALSE(daemon.asset().checkpoint(daemon.clock().steady()));

  daemon.send(rows(1, 950));
  EXPECT_EQ(daemon.asset().state(), AssetState::kRawChecks);
  EXPECT_EQ(daemon.events().back().suspects.at(0).fault, Fault::kMissing);
  daemon.send(rows(0, 1200, "pump-2"));
  EXPECT_EQ(daemon.alerts().of("pump-2").events, replayed("troubled.csv").size());

  write("other.csv", to_csv(simulate(7, 3000), -3000));
  succeed("fit other.csv --out pump-1.model.json");
  EXPECT_THAT(change_model(daemon, ActionType::kReload), HasSubstr("is in service"));
  daemon.send(rows(950, 1200));
  EXPECT_EQ(daemon.asset().state(), AssetState::kWatching);
  EXPECT_EQ(daemon.alerts().open_alert_count(), 0);
}

TEST_F(Pipeline, ACheckpointThatDoesNotFitIsDroppedAndItsAlertsAreKept) {
  SimulatedDaemon daemon(daemon_config());
  daemon.send(rows(0, 250));
  std::optional<Checkpoint> checkpoint = daemon.asset().checkpoint(daemon.clock().steady());
  checkpoint->watching->monitor.history = History(3);
  daemon.start([&](AssetPipeline::AssetStart& start) { start.checkpoint = checkpoint; });
  EXPECT_EQ(daemon.records("checkpoint_refused").size(), 1);
  ASSERT_EQ(daemon.asset().state(), AssetState::kWatching);
  EXPECT_EQ(daemon.asset().monitor()->monitor().open_alerts(), 1);
}

TEST_F(Pipeline, AModelChangeIsRefusedIfAnotherCameWhileItWasPrepared) {
  SimulatedDaemon daemon(daemon_config());
  ModelChange slow(daemon.asset(), {.type = ActionType::kRetire, .asset = "pump-1", .sensor = "TI-101"});
  change_model(daemon, ActionType::kRetire, "PI-102");
  const Lineage chosen = daemon.asset().models().lineage();
  slow.prepare();
  EXPECT_THAT(error_of([&] { slow.apply(daemon.asset()); }), HasSubstr("another model meanwhile"));
  daemon.start();
  EXPECT_EQ(daemon.asset().models().lineage(), chosen);
}

TEST_F(Pipeline, AssetsTakeTurnsToRetrainButWaitForNobodyOnAQuietSite) {
  Metrics metrics;
  TrainingExecutor training(metrics);
  const SteadyTime now = SimulatedClock().steady();
  EXPECT_EQ(training.schedule_run(now, 10s), now);
  EXPECT_EQ(training.schedule_run(now + 1s, 10s), now + 10s);
  EXPECT_EQ(training.schedule_run(now + 2s, 10s), now + 20s);
  EXPECT_EQ(training.schedule_run(now + 1min, 10s), now + 1min);
}

TEST(TaskQueue, GoesOnAfterATaskThatThrows) {
  Metrics metrics;
  TaskQueue tasks("test", 4, metrics);
  tasks.post([] { throw std::logic_error("a bug"); });
  EXPECT_EQ(tasks.submit([] { return 7; }).get(), 7);
}

}  // namespace
}  // namespace eigenwatch::test
