#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/timestamp.h"

namespace eigenwatch {

// Settings for what cannot be detected from a history file. All are optional.
struct HistoryOptions {
  std::optional<DateOrder> date_order;
  std::optional<std::string> timezone;     // of times that carry no offset; UTC by default
  std::vector<std::string> missing;        // codes for "no reading"
  std::optional<char> decimal;             // the decimal mark
  std::optional<std::string> encoding;     // of a file without a byte-order mark
  std::optional<std::string> time_column;  // or "none"
  std::optional<std::string> asset;        // the asset to read, if the files contain several
  bool skip_bad_lines = false;
  // Prefixes each tag's name with the asset named on its line, if any, and kAssetMark.
  bool keeps_assets_apart = false;
};

constexpr char kAssetMark = '\x1f';

}  // namespace eigenwatch
