#include "web/pages.h"

#include <fmt/core.h>

#include "web/embedded.h"

namespace eigenwatch {

std::vector<WebFile> console_files() {
  return {{"/", "text/html; charset=utf-8", std::string(embedded::console_page())},
          {"/console.css", "text/css; charset=utf-8", std::string(embedded::style())},
          {"/console.js", "text/javascript; charset=utf-8",
           fmt::format("{}{}", embedded::shared_script(), embedded::console_script())}};
}

std::string report_page(const Json& data) {
  // Escape '<', so that no sensor name can close the script element that contains the data.
  std::string inert;
  for (const char c : to_text(data)) c == '<' ? inert += "\\u003c" : inert += c;
  return fmt::format(fmt::runtime(embedded::report_page()), fmt::arg("style", embedded::style()),
                     fmt::arg("data", inert), fmt::arg("shared_script", embedded::shared_script()),
                     fmt::arg("report_script", embedded::report_script()));
}

}  // namespace eigenwatch
