#include <gmock/gmock.h>

#include "io/digest.h"
#include "tests/support/plant_data.h"
#include "tests/support/workspace.h"

namespace eigenwatch::test {
namespace {

using testing::HasSubstr;

class Commands : public testing::Test {
 protected:
  Commands() {
    fit_plant();
    const Rows rows = with_fault(simulate(2, 600), {.sensor = 0, .size = 2, .start = 200, .length = 100});
    write("faulty.csv", to_csv(with_column(rows, [](Index row) { return row >= 200 && row < 300; })));
  }

  static Json inspect(const std::string& model) { return Json::parse(succeed("inspect --json " + model)); }

 private:
  Workspace workspace_;
};

TEST(Usage, EveryCommandHasHelpWithAnExample) {
  for (const std::string command : {"fit", "inspect", "replay", "convert", "revise", "run", "send", "tail",
                                    "asset", "asset promote", "audit", "audit verify", "demo"}) {
    EXPECT_THAT(succeed(command + " --help"), HasSubstr("Example:\n  eigenwatch " + command));
  }
}

TEST(Usage, TheDemoCatchesAFaultAndVerifiesItsLog) {
  const std::string out = succeed("demo");
  EXPECT_THAT(out, testing::ContainsRegex("raised +sensor +TI-101 reads high"));
  EXPECT_THAT(out, HasSubstr("audit log verifies"));
}

TEST_F(Commands, ExitStatusTellsWrongUsageFromFailure) {
  for (const char* wrong : {"", "fly", "fit train.csv", "fit train.csv --out m --false-alarm-rate 2",
                            "fit train.csv --out m --components x", "fit train.csv --out m --components yes",
                            "fit train.csv --out m --components 1.5", "fit train.csv --out m --variance true",
                            "fit train.csv --out m --variance nan", "convert train.csv --period soon",
                            "convert train.csv --resample first", "fit train.csv --out m --from soon",
                            "fit train.csv --out train.csv", "convert train.csv --timezone Mars", "audit",
                            "replay faulty.csv --model pump-1.model.json --scores - --alerts -"}) {
    const Finished finished = eigenwatch(wrong);
    EXPECT_EQ(finished.status, 2) << wrong;
    EXPECT_EQ(finished.out, "") << wrong;
  }
  for (const char* failing :
       {"fit absent.csv --out m", "inspect train.csv", "fit train.csv --out m --ignore nothing",
        "fit train.csv --out no/such/m", "audit verify ."}) {
    EXPECT_EQ(eigenwatch(failing).status, 1) << failing;
  }
}

TEST_F(Commands, AFitRepeatsExactlyAndAFailedOneLeavesTheOldModel) {
  const std::string first = read_file("pump-1.model.json");
  succeed("fit train.csv --out pump-1.model.json");
  EXPECT_EQ(eigenwatch("fit train.csv --out pump-1.model.json --components 99").status, 1);
  EXPECT_TRUE(read_file("pump-1.model.json") == first);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator("."), {}), 3);
}

TEST_F(Commands, InspectGivesTheModelAndWhereItCameFrom) {
  const Json model = inspect("pump-1.model.json");
  EXPECT_EQ(model["rows"], 3000);
  EXPECT_EQ(model["components"], 3);
  EXPECT_EQ(model["singular_values"].size(), 12);
  EXPECT_EQ(model["sensors"][0]["name"], "TI-101");
  EXPECT_NEAR(model["sensors"][0]["mean"], simulate(1, 3000).col(0).mean(), 1e-9);
  EXPECT_EQ(model["hash"], sha256(read_file("pump-1.model.json")));
  EXPECT_EQ(model["provenance"]["data_hash"], sha256(read_file("train.csv")));
  const std::string text = succeed("inspect pump-1.model.json");
  for (const char* part : {"stability", "largest loadings", "closed form", "Condition number", "data hash",
                           "from 2026-02-28T23:10:00Z"}) {
    EXPECT_THAT(text, HasSubstr(part));
  }
}

TEST_F(Commands, FitTakesRangesAndIgnoresColumns) {
  succeed(
      "fit faulty.csv --out m --ignore extra1,vi-103 --from 2026-03-01T00:00:10 --to 2026-03-01T00:08:19 "
      "--exclude 2026-03-01T00:03:20..2026-03-01T00:04:59");
  EXPECT_EQ(inspect("m")["rows"], 390);
  EXPECT_EQ(inspect("m")["sensors"].size(), 11);
  succeed("fit train.csv --out m --period 5s");
  EXPECT_EQ(inspect("m")["period_seconds"], 5);
  succeed("fit faulty.csv --to 2026-03-01T00:03:19 --update pump-1.model.json --forget 0.5 --out m");
  EXPECT_EQ(inspect("m")["rows"], 1700);
  EXPECT_EQ(inspect("m")["provenance"]["parent"], inspect("pump-1.model.json")["hash"]);
}

TEST_F(Commands, ReplayWritesScoresAlertsAndABacktest) {
  const std::string out = succeed(
      "replay faulty.csv --model pump-1.model.json --scores s.csv --alerts a.jsonl --validated v.csv "
      "--labels extra1");
  EXPECT_THAT(
      out, testing::ContainsRegex(
               "faults alerted +1 of 1\n +median delay +3 samples, 3 s\n +faulty samples detected +100.0%"));
  EXPECT_THAT(out, HasSubstr("a day"));
  const std::string scores = read_file("s.csv");
  EXPECT_THAT(scores, testing::StartsWith("time,t2,spe,score,anomalous,alert"));
  EXPECT_EQ(std::ranges::count(scores, '\n'), 601);
  EXPECT_THAT(read_file("v.csv"), testing::ContainsRegex("00:04:00Z,[^\n]*,1,0,0,0,0,0,0,0,0,0,0,0\n"));
  const std::vector<Json> events = json_lines(read_file("a.jsonl"));
  ASSERT_EQ(events.size(), 2);
  EXPECT_EQ(events[0]["asset"], "pump-1");
  EXPECT_EQ(events[0]["suspects"][0]["fault"], "bias");
  EXPECT_EQ(events[1]["event"], "cleared");
  EXPECT_EQ(events[1]["id"], events[0]["id"]);
  EXPECT_EQ(eigenwatch("replay - --model pump-1.model.json --scores -", read_file("faulty.csv")).out, scores);
}

TEST_F(Commands, ABacktestCreditsAFaultOnlyWithWhatItCaused) {
  write("leak.csv",
        to_csv(simulate(3, 1500, [](Plant& plant, Index row) { plant.set_leak(row >= 200 ? 1 : 0); })));
  const auto replay_with = [](const std::string& size) {
    return succeed("replay leak.csv --model pump-1.model.json --inject TI-101,bias," + size +
                   ",2026-03-01T00:17:00");
  };
  const std::string missed = replay_with("0.001");
  EXPECT_THAT(missed, testing::ContainsRegex("faults alerted +0 of 1"));
  EXPECT_THAT(missed, testing::ContainsRegex("right sensor named +0 of 1"));
  EXPECT_THAT(missed, HasSubstr("began under an earlier alert"));
  const std::string caught = replay_with("5");
  EXPECT_THAT(caught, testing::ContainsRegex("faults alerted +1 of 1"));
  EXPECT_THAT(caught, testing::ContainsRegex("right sensor named +1 of 1"));
}

TEST_F(Commands, InspectSaysWhatARefitWouldAddToAnOlderModel) {
  EXPECT_THAT(succeed("inspect " EIGENWATCH_SOURCE "/tests/data/format-1/pump-1.model.json"),
              HasSubstr("0.3.0 or earlier"));
  EXPECT_THAT(succeed("inspect pump-1.model.json"), testing::Not(HasSubstr("0.3.0 or earlier")));
}

TEST_F(Commands, ALabelColumnInTheModelDoesNotDetectItself) {
  write("labelled.csv", to_csv(with_column(simulate(1, 1000), [](Index) { return 0; })));
  succeed("fit labelled.csv --out m");
  EXPECT_THAT(succeed("replay faulty.csv --model m --labels extra1"),
              testing::ContainsRegex("median delay +3 samples"));
}

TEST_F(Commands, ReplayNamesTheSensorsThatALogLacks) {
  write("narrow.csv", to_csv(simulate(3, 100).leftCols(10)));
  EXPECT_THAT(eigenwatch("replay narrow.csv --model pump-1.model.json").err,
              HasSubstr("lacks 2 sensors of the model: VI-102 and VI-103"));
  EXPECT_THAT(succeed("replay narrow.csv --model pump-1.model.json --partial"),
              HasSubstr("VI-102 and VI-103 give no usable readings"));
}

TEST_F(Commands, ReplayInjectsFaultsAndFindsTheSmallestBias) {
  write("normal.csv", to_csv(simulate(4, 1500)));
  EXPECT_THAT(
      succeed(
          "replay normal.csv --model pump-1.model.json --inject PI-102,noise,0.3,2026-03-01T00:05:00,100"),
      testing::AllOf(HasSubstr("PI-102 has become noisy"), testing::ContainsRegex("faults alerted +1 of 1")));
  const std::string table = succeed("replay normal.csv --model pump-1.model.json --sensitivity");
  const double smallest = std::stod(table.substr(table.rfind("TI-101") + 6));
  const auto alerts = [](double bias) {
    return succeed(fmt::format(
        "replay normal.csv --model pump-1.model.json --inject TI-101,bias,{},2026-03-01T00:05:00,100", bias));
  };
  EXPECT_THAT(alerts(1.5 * smallest), HasSubstr("raised"));
  EXPECT_THAT(alerts(smallest / 3), HasSubstr("No alerts"));
}

TEST_F(Commands, ATagSheetGivesDescriptionsRangesAndAliases) {
  write("tags.csv", "Tag;Description;Unit;Low;High;Aliases\nwinding;Motor winding;°C;0;150,5;TI-101|T1\n");
  succeed("fit train.csv --tags tags.csv --out m");
  EXPECT_THAT(succeed("replay faulty.csv --model m"),
              testing::ContainsRegex("winding .Motor winding. reads high by 4.[0-9] °C"));
  EXPECT_THAT(succeed("replay faulty.csv --model m --inject T1,bias,90,2026-03-01T00:01:00,1"),
              HasSubstr("impossible reading"));
}

TEST_F(Commands, ReviseRebaselinesRetiresAndRenames) {
  write("since.csv", to_csv(with_fault(simulate(5, 200), {.sensor = 0, .size = 2})));
  EXPECT_THAT(succeed("revise since.csv --model pump-1.model.json --rebaseline TI-101 --retire VI-103 "
                      "--rename PI-101=suction --out m"),
              testing::ContainsRegex("Rebaselined TI-101 by .(3.9|4.0)"));
  write("later.csv", to_csv(with_fault(simulate(6, 500), {.sensor = 0, .size = 2}).leftCols(11)));
  EXPECT_THAT(succeed("replay later.csv --model m"), HasSubstr("No alerts"));
  EXPECT_EQ(inspect("m")["sensors"][3]["name"], "suction");
}

TEST_F(Commands, ControlCharactersInNamesNeverReachTheTerminal) {
  write("odd.csv", read_file("train.csv").replace(5, 6, "\x1b[2J"));
  succeed("fit odd.csv --out m");
  EXPECT_THAT(succeed("inspect m"), testing::AllOf(HasSubstr("\\u001b[2J"), testing::Not(HasSubstr("\x1b"))));
}

}  // namespace
}  // namespace eigenwatch::test
