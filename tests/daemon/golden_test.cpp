// Pins all that the product says about one eventful run. After a change that is meant to alter it, write the
// files anew with EIGENWATCH_WRITE_GOLDEN=1, and read their diff.
#include <regex>

#include "tests/support/plant_fixture.h"

namespace eigenwatch::test {
namespace {

// Without what depends on the day of the run, or on the last digits that a processor's vector unit gives.
Json comparable(Json value) {
  static const std::regex varying(R"(20(?!26-03)\d\d-\d\d-\d\dT[\d:.]+Z|\b[0-9a-f]{16,}\b|-?\d+\.\d+)");
  if (value.is_object()) {
    for (const char* key : {"resume", "trend", "version"}) value.erase(key);
  }
  if (value.is_structured()) {
    for (const auto& [key, member] : value.items()) {
      if (key != "id") member = comparable(member);
    }
  }
  if (value.is_string()) return std::regex_replace(value.get<std::string>(), varying, "#");
  return value.is_number_float() ? Json(std::stod(fmt::format("{:.3g}", value.get<double>()))) : value;
}

void expect_golden(const std::string& name, const std::vector<Json>& records) {
  const Path file = EIGENWATCH_SOURCE "/tests/data/golden/" + name + ".jsonl";
  std::string text;
  for (const Json& record : records) text += to_text(comparable(record)) + '\n';
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets variables
  if (std::getenv("EIGENWATCH_WRITE_GOLDEN") != nullptr) write(file, text);
  const std::vector<Json> actual = json_lines(text);
  const std::vector<Json> golden = json_lines(read_file(file));
  ASSERT_EQ(actual.size(), golden.size()) << text;
  for (std::size_t i = 0; i < golden.size(); ++i) {
    for (const Json& change : Json::diff(golden[i], actual[i])) {
      const Json now = change.value("value", Json());
      const Json was = golden[i].value(Json::json_pointer(change["path"].get<std::string>()), Json());
      const bool is_rounding = now.is_number_float() && was.is_number_float() &&
                               std::abs(now.get<double>() / was.get<double>() - 1) < 0.02;
      EXPECT_TRUE(is_rounding) << name << " line " << i + 1 << ": " << change << " was " << was;
    }
  }
}

class Golden : public PlantFixture {
 protected:
  Golden() {
    rows_ = with_fault(rows_, {.sensor = 0, .fault = Fault::kDrift, .size = 3, .start = 100, .length = 300});
    rows_ = with_fault(rows_, {.sensor = 5, .fault = Fault::kMissing, .start = 1200, .length = 100});
    rows_ = with_fault(rows_, {.sensor = 7, .fault = Fault::kStuck, .start = 1500, .length = 150});
    rows_ = with_fault(rows_, {.sensor = 4, .fault = Fault::kNoise, .size = 1, .start = 1900, .length = 200});
    rows_ = with_fault(rows_, {.sensor = 3, .size = 3, .start = 2500});
  }

  [[nodiscard]] const Rows& rows() const { return rows_; }

 private:
  Rows rows_ =
      simulate(60, 3200, [](Plant& plant, Index row) { plant.set_leak(row > 800 && row < 900 ? 1 : 0); });
};

TEST_F(Golden, EventsOfAReplay) {
  write("eventful.csv", to_csv(rows()));
  expect_golden("replay", replayed("eventful.csv"));
}

TEST_F(Golden, AuditLogAndAlertsOfADaemonThatIsAnsweredAndRestarted) {
  std::optional<RunningDaemon> daemon(std::in_place);
  const auto act = [](const std::string& command) { ask(command + " --by ann"); };
  const auto first_alert = [&] { return daemon->api("alerts")["alerts"].at(0)["id"].get<std::string>(); };
  feed(*daemon, rows(), 0, 250);
  act("alert acknowledge " + first_alert() + " --note seen");
  feed(*daemon, rows(), 250, 850);
  act("alert shelve " + first_alert() + " --for 8h");
  feed(*daemon, rows(), 850, 1250);
  act("alert verdict " + first_alert() + " sensor_fault");
  daemon->stop();
  daemon.emplace();
  feed(*daemon, rows(), 1250, 2000);
  act("asset maintain pump-1 PI-102");
  feed(*daemon, rows(), 2000, 2200);
  act("asset release pump-1 PI-102");
  feed(*daemon, rows(), 2200, 2700);
  act("asset rebaseline pump-1 PI-101");
  feed(*daemon, rows(), 2700, 2850);
  ASSERT_TRUE(eventually([] { return audit_records("model").size() == 3; }));
  feed(*daemon, rows(), 2850, 2900);
  act("asset rollback pump-1");
  feed(*daemon, rows(), 2900, 3200);

  std::vector<Json> alerts;
  const Json listed = daemon->api("alerts?cleared=100");
  for (const Json& alert : listed["alerts"])
    alerts.push_back(daemon->api("alert?id=" + alert["id"].get<std::string>()));
  expect_golden("alerts", alerts);
  daemon->stop();
  expect_golden("audit", json_lines(succeed("audit show state")));
}

}  // namespace
}  // namespace eigenwatch::test
