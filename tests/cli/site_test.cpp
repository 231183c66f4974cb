#include "core/simulate/site.h"
#include "tests/support/plant_fixture.h"

namespace eigenwatch::test {
namespace {

// Three units, with a fault in two of them after the rows to learn from.
class WholeSite : public testing::Test {
 protected:
  WholeSite() {
    Site site(5, {.units = 3, .least_tags = 8, .most_tags = 12, .lone_tags = 2});
    names_ = site.names();
    const Rows rows = simulate(site, 4600);
    write("january.csv", to_csv(rows.topRows(4000), names_, Site::kPeriod));
    later_ = rows.bottomRows(600);
    later_.block(100, column("U1.T2"), 150, 1).array() += 5;
    later_.block(300, column("U3.T1"), 100, 1).setConstant(kNoValue);
    write("february.csv", to_csv(later_, names_, Site::kPeriod, 4000));
  }

  [[nodiscard]] Index column(const std::string& name) const {
    return std::ranges::find(names_, name) - names_.begin();
  }

  static std::vector<Json> backtest(const std::string& arguments = "february.csv") {
    return json_lines(succeed("replay --config site/eigenwatch.json --alerts - " + arguments));
  }

  // As each unit's own gateway would name its readings.
  [[nodiscard]] std::string long_log() const {
    std::string text = "time,asset,tag,value\n";
    for (Index row = 0; row < later_.rows(); ++row) {
      for (const std::string& name : names_) {
        text += fmt::format("{},{},{},{}\n", format_time(time_of(0) + (4000 + row) * Site::kPeriod),
                            name.substr(0, 2), name, later_(row, column(name)));
      }
    }
    return text;
  }

 private:
  Workspace workspace_;
  std::vector<std::string> names_;
  Rows later_;
};

TEST_F(WholeSite, GoesFromOneExportToABacktestAndADaemonThatAgree) {
  const Json found = Json::parse(succeed("group january.csv --json --out site"));
  ASSERT_EQ(found["groups"].size(), 3);
  EXPECT_THAT(found["unrelated"], testing::UnorderedElementsAre("U4.T1", "U5.T1"));
  EXPECT_THAT(succeed("run --check --config site/eigenwatch.json"), HasSubstr("U2: model"));
  const std::vector<Json> events = backtest();
  std::set<std::pair<std::string, std::string>> blamed;
  for (const Json& event : events) {
    if (event["cause"] == "sensor" || event["cause"] == "data")
      blamed.emplace(event["asset"], event["suspects"][0]["sensor"]);
  }
  EXPECT_THAT(blamed, testing::ElementsAre(testing::Pair("U1", "U1.T2"), testing::Pair("U3", "U3.T1")));

  std::filesystem::copy("site/models", "models");
  Json config = daemon_config();
  config["assets"] = parse_json(read_file("site/eigenwatch.json"), "")["assets"];
  RunningDaemon daemon(config);
  succeed("send february.csv --to " + daemon.input());
  ASSERT_TRUE(daemon.reaches(600, "U2"));
  daemon.stop();
  EXPECT_EQ(by_asset(audited_events()), by_asset(events));
}

TEST_F(WholeSite, OnePassGivesEachAssetTheEventsOfItsOwnReplayWideOrLong) {
  succeed("group january.csv --out site");
  const auto together = by_asset(backtest());
  ASSERT_TRUE(together.contains("U1"));
  for (const auto& [name, events] : together) {
    const std::string alone =
        fmt::format("replay february.csv --model site/models/{}.model.json --alerts -", name);
    EXPECT_EQ(by_asset(json_lines(succeed(alone)))[name], events);
    EXPECT_EQ(by_asset(backtest("february.csv --asset " + name))[name], events);
  }
  write("long.csv", long_log());
  EXPECT_EQ(by_asset(backtest("long.csv")), together);
  EXPECT_EQ(eigenwatch("replay february.csv --config site/eigenwatch.json --scores -").status, 2);
  write("other.csv", to_csv(simulate(1, 10)));
  EXPECT_THAT(eigenwatch("replay other.csv --config site/eigenwatch.json").err,
              HasSubstr("none of the history file's tags"));
}

TEST_F(WholeSite, EditedGroupsAreFittedAndNothingEditedIsWrittenOver) {
  succeed("group january.csv --out site");
  Json groups = Json::parse(read_file("site/groups.json"));
  for (Json& group : groups["groups"]) {
    if (group["name"] == "U1") group["name"] = "feed pump \"A\"";
    if (group["name"] == "U2") group["sensors"].push_back("U3.T1");
  }
  const std::string edited = "// By hand.\n" + to_text(groups);
  write("site/groups.json", edited);
  const std::string again = "group january.csv --groups site/groups.json --out site";
  EXPECT_THAT(eigenwatch(again).err, HasSubstr("eigenwatch.json exists"));
  std::filesystem::remove("site/eigenwatch.json");
  EXPECT_THAT(eigenwatch("group january.csv --out site").err, HasSubstr("groups.json exists"));
  succeed(again);
  EXPECT_EQ(read_file("site/groups.json"), edited);
  std::set<std::string> missing_it;
  const std::vector<Json> events = backtest();
  for (const Json& event : events) {
    if (event["cause"] == "data") missing_it.insert(event["asset"]);
  }
  EXPECT_THAT(missing_it, testing::ElementsAre("U2", "U3"));
  EXPECT_TRUE(by_asset(events).contains("feed pump \"A\""));

  write("wrong.json", R"({"groups": [{"name": "../up", "sensors": ["U1.T1", "U1.T2"]}]})");
  EXPECT_THAT(eigenwatch("group january.csv --groups wrong.json --out other").err,
              HasSubstr("groups[0].name"));
  write("wrong.json", R"({"groups": [{"name": "pump", "sensors": ["U1.T1", "U9.T2"]}]})");
  EXPECT_THAT(eigenwatch("group january.csv --groups wrong.json --out other").err,
              HasSubstr("pump names U9.T2"));
}

}  // namespace
}  // namespace eigenwatch::test
