#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/timestamp.h"

namespace eigenwatch {

// What a log cannot say for itself. All of it is optional.
struct HistoryOptions {
  std::optional<DateOrder> date_order;
  std::optional<std::string> timezone;     // of times that carry no offset; UTC by default
  std::vector<std::string> missing;        // codes for "no reading"
  std::optional<char> decimal;             // the decimal mark
  std::optional<std::string> encoding;     // of a file without a byte-order mark
  std::optional<std::string> time_column;  // or "none"
  std::optional<std::string> asset;        // whose rows to take, where there are several assets
  bool skip_bad_lines = false;
  bool keeps_assets_apart =
      false;  // a tag's name then starts with that of any asset on its line, and kAssetMark
};

constexpr char kAssetMark = '\x1f';

}  // namespace eigenwatch
