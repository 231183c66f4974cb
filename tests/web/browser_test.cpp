#include "tests/support/browser.h"

#include "io/settings/secret.h"
#include "tests/support/plant_fixture.h"

namespace eigenwatch::test {
namespace {

constexpr const char* kMarkup = "<img src=x onerror=alert(1)>";

class Pages : public PlantFixture {
 protected:
  // The first sensor gets a name that would run a script, were it taken for markup.
  Pages() {
    for (const char* log : {"train.csv", "troubled.csv"}) {
      std::string csv = read_file(log);
      write(log, csv.replace(csv.find("TI-101"), 6, kMarkup));
    }
    succeed("fit train.csv --out pump-1.model.json");
  }

  void send(const RunningDaemon& daemon, Index from, Index to, const std::string& asset = "pump-1") const {
    std::vector<std::string> messages = messages_between(troubled(), from, to, asset);
    for (std::string& message : messages) message.replace(message.find("TI-101"), 6, kMarkup);
    daemon.push(messages);
  }

  static void expect_no_errors(const Browser& browser) {
    EXPECT_EQ(browser.evaluate("document.images.length"), 0);
    EXPECT_THAT(browser.errors(), testing::IsEmpty());
  }

  // Whether there are this many charts, and something is drawn in each.
  static bool has_charts(const Browser& browser, int count) {
    return browser.contains(
        fmt::format(R"([...document.querySelectorAll('.plot canvas:first-of-type')].filter((c) =>
        c.width > 0 && c.getContext('2d').getImageData(60, 0, c.width - 60, c.height - 30).data.some((x) => x > 0)).length === {})",
                    count));
  }
};

TEST_F(Pages, AFaultAppearsInTheConsoleAndItsVerdictReachesTheAuditLog) {
  const Json config = daemon_config({{"http", {{"listen", fmt::format("127.0.0.1:{}", reserve_port())}}}});
  std::optional<RunningDaemon> daemon(config);
  const Browser browser;
  send(*daemon, 0, 100);
  browser.open(daemon->http());
  ASSERT_TRUE(browser.shows("No alerts") && browser.shows("1 normal"));

  send(*daemon, 100, 250);
  ASSERT_TRUE(browser.shows(kMarkup + std::string(" is drifting"))) << browser.text();
  browser.click("//a[contains(@class, 'tile')]");
  EXPECT_TRUE(browser.shows("faulty") && browser.shows("Model in service") &&
              has_charts(browser, 4 + 12 + 1));
  expect_no_errors(browser);

  browser.click("//a[contains(@class, 'alert-row')]");
  browser.click("//button[.='Record verdict']");
  browser.click("//option[.='Sensor fault']");
  browser.type("note", "<b>Loose</b> terminal");
  browser.type("by", "Ana");
  browser.type("token", "a guess");
  browser.click("//dialog//button[.='Record verdict']");
  ASSERT_TRUE(browser.shows("Refused: this needs the token"));
  EXPECT_THAT(browser.errors(), testing::ElementsAre(HasSubstr("401")));
  std::ignore = browser.evaluate("document.querySelector('[name=token]').value = ''");
  browser.type("token", read_secret("state/api-token"));
  browser.click("//dialog//button[.='Record verdict']");
  ASSERT_TRUE(browser.shows("sensor fault, says Ana") && browser.shows("<b>Loose</b> terminal"));
  expect_no_errors(browser);
  const std::vector<Json> actions = audit_records("action");
  ASSERT_EQ(actions.size(), 1);
  EXPECT_EQ(actions[0]["verdict"], "sensor_fault");
  EXPECT_EQ(actions[0]["by"], "Ana");
  EXPECT_EQ(actions[0]["id"], audited_events()[0]["id"]);

  daemon->crash();
  EXPECT_TRUE(browser.shows("No contact with the daemon"));
  daemon.emplace(config);
  EXPECT_TRUE(browser.contains("!document.body.innerText.includes('No contact')"));
  std::ignore = browser.errors();
  std::ignore = browser.evaluate("location.reload()");
  EXPECT_TRUE(browser.shows("sensor fault, says Ana") && has_charts(browser, 2));
  expect_no_errors(browser);
}

TEST_F(Pages, AThousandAssetsAreListedWorstFirstBehindTheirToken) {
  succeed("keygen secret reader");
  Json config = daemon_config({{"http", {{"token_file", "reader"}}}});
  const Json watched = config["assets"]["pump-1"];
  for (int i = 2; i < 1000; ++i) config["assets"][fmt::format("pump-{}", i)] = watched;
  const std::string odd = "z/#?&+% " + std::string(kMarkup);
  config["assets"][odd] = watched;
  const RunningDaemon daemon(config);
  send(daemon, 0, 250, odd);
  const Browser browser;
  browser.open(daemon.http());
  browser.click("//button[.='Sign in']");
  browser.type("token", read_secret("reader"));
  browser.click("//dialog//button[.='Sign in']");
  ASSERT_TRUE(browser.shows("999 waiting") && browser.shows("1 alert to answer"));
  std::ignore = browser.errors();
  EXPECT_EQ(browser.evaluate("document.querySelector('.tile h3').textContent"), odd);
  browser.type("search", "PUMP-99");
  EXPECT_TRUE(browser.contains("document.querySelectorAll('.tile').length === 11"));
  browser.open(daemon.http() + "/#alerts");
  browser.click("//a[contains(@class, 'alert-row')]");
  browser.click("//h1/a");
  EXPECT_TRUE(browser.shows("Sensors, worst first"));
  expect_no_errors(browser);
}

TEST_F(Pages, AReportOpensByItself) {
  write("sheet.csv", "tag,description\nPI-101,</script><!-- <script>alert(2)</script>\n");
  succeed("fit train.csv --tags sheet.csv --out pump-1.model.json");
  succeed(
      "replay troubled.csv --model pump-1.model.json --inject VI-101,noise,1,2026-03-01T00:18:00,50 --report "
      "report.html");
  const Browser browser;
  browser.open("file://" + std::filesystem::absolute("report.html").string());
  for (const char* phrase : {"Replay of pump-1", "1,200", kMarkup, "</script><!--", "1 of 1", "ISA-18.2",
                             "Sensor health", "3,000 samples"})
    EXPECT_TRUE(browser.shows(phrase)) << phrase;
  browser.click("//summary[contains(., 'Trends of all')]");
  EXPECT_TRUE(browser.contains("document.querySelectorAll('.plot canvas').length >= 2 * (3 + 6 + 12 + 2)"));
  EXPECT_EQ(browser.evaluate("performance.getEntriesByType('resource').length"), 0);
  expect_no_errors(browser);

  // A report on a history file with no times and no alerts.
  std::string rows;
  const Rows normal = simulate(4, 300);
  for (const auto& row : normal.rowwise())
    rows += fmt::format("{}\n", fmt::join(row.begin(), row.end(), ","));
  write("bare.csv", rows);
  succeed("fit bare.csv --out bare.json");
  succeed("replay bare.csv --model bare.json --report bare.html");
  browser.open("file://" + std::filesystem::absolute("bare.html").string());
  EXPECT_TRUE(browser.shows("row 1 to row 300") && has_charts(browser, 4));
  expect_no_errors(browser);
}

}  // namespace
}  // namespace eigenwatch::test
