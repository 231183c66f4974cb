#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/json.h"

// The console and the report, from the files in web/assets that the build puts into the binary.
namespace eigenwatch {

struct WebFile {
  std::string path;
  std::string type;
  std::string content;
};

std::vector<WebFile> console_files();

// The replay report, as one self-contained HTML page.
std::string report_page(const Json& data);

}  // namespace eigenwatch
