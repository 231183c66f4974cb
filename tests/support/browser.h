#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/child_process.h"
#include "io/json.h"

namespace eigenwatch::test {

// Headless Chromium, driven through the chromedriver on PATH.
class Browser {
 public:
  Browser();
  Browser(const Browser&) = delete;
  Browser& operator=(const Browser&) = delete;
  ~Browser();

  void open(const std::string& url) const;
  [[nodiscard]] Json evaluate(const std::string& expression) const;
  [[nodiscard]] std::string text() const { return evaluate("document.body.innerText"); }

  // These wait for the page.
  [[nodiscard]] bool shows(const std::string& phrase) const;
  [[nodiscard]] bool contains(const std::string& expression) const;
  void click(const std::string& xpath) const;
  void type(const std::string& field, const std::string& keys) const;

  // What scripts threw, and what the page's policy blocked or it failed to load, since the last call.
  [[nodiscard]] std::vector<std::string> errors() const;

 private:
  [[nodiscard]] Json command(const std::string& path, const Json& body) const;
  void use(const std::string& xpath, const std::string& action, const Json& body) const;

  std::string origin_;
  std::optional<ChildProcess> driver_;
  std::string session_;
};

}  // namespace eigenwatch::test
