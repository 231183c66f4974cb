#include "tests/support/browser.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include "core/error.h"
#include "tests/support/running_daemon.h"

namespace eigenwatch::test {

Browser::Browser() {
  const std::string port = std::to_string(reserve_port());
  origin_ = "http://127.0.0.1:" + port;
  const File log = create("chromedriver.log");
  driver_.emplace(std::vector<std::string>{"/usr/bin/env", "chromedriver", "--port=" + port}, &log, &log);
  if (!eventually([&] { return request("GET", origin_, "/status").first == 200; }))
    throw Error("chromedriver did not start");
  Json arguments{"--headless",
                 "--window-size=1400,1000",
                 "--disable-gpu",
                 "--disable-quic",
                 "--no-first-run",
                 "--disable-background-networking",
                 "--disable-component-update",
                 "--disable-sync",
                 "--disable-dev-shm-usage",
                 "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"};
  if (geteuid() == 0) arguments.push_back("--no-sandbox");
  const Json wanted{{"goog:chromeOptions", {{"args", arguments}}},
                    {"goog:loggingPrefs", {{"browser", "SEVERE"}}}};
  const Json session = command("/session", {{"capabilities", {{"alwaysMatch", wanted}}}});
  if (!session.contains("sessionId")) throw Error("Chromium did not start: {}", to_text(session));
  session_ = "/session/" + session["sessionId"].get<std::string>();
}

Browser::~Browser() { request("DELETE", origin_, session_); }

Json Browser::command(const std::string& path, const Json& body) const {
  return Json::parse(request("POST", origin_, session_ + path, to_text(body)).second)["value"];
}

void Browser::open(const std::string& url) const { EXPECT_EQ(command("/url", {{"url", url}}), Json()); }

Json Browser::evaluate(const std::string& expression) const {
  return command("/execute/sync", {{"script", "return " + expression}, {"args", Json::array()}});
}

bool Browser::contains(const std::string& expression) const {
  return eventually([&] { return evaluate(expression) == true; });
}

bool Browser::shows(const std::string& phrase) const {
  return contains(fmt::format("document.body.innerText.includes({})", to_text(phrase)));
}

void Browser::use(const std::string& xpath, const std::string& action, const Json& body) const {
  Json outcome;
  EXPECT_TRUE(eventually([&] {
    outcome = command("/element", {{"using", "xpath"}, {"value", xpath}});
    if (!outcome.contains("error"))
      outcome = command("/element/" + outcome.front().get<std::string>() + action, body);
    return outcome.is_null();
  })) << xpath
      << outcome;
}

void Browser::click(const std::string& xpath) const { use(xpath, "/click", Json::object()); }

void Browser::type(const std::string& field, const std::string& keys) const {
  use(fmt::format("//input[@name='{0}' or @type='{0}']", field), "/value", {{"text", keys}});
}

std::vector<std::string> Browser::errors() const {
  std::vector<std::string> messages;
  for (const Json& entry : command("/se/log", {{"type", "browser"}})) messages.push_back(entry.at("message"));
  return messages;
}

}  // namespace eigenwatch::test
