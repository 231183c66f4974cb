#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ingest/history/csv.h"
#include "ingest/history/options.h"
#include "ingest/quality.h"
#include "ingest/value.h"

// Detects how a table of readings is laid out: its dialect, header, times and columns.
namespace eigenwatch {

enum class ColumnRole { kIgnored, kTime, kClock, kHalfDay, kAsset, kSensor, kQuality, kTag, kValue };

struct Column {
  std::string name;
  ColumnRole use = ColumnRole::kIgnored;
  QualityStandard standard = QualityStandard::kUnknown;  // in a quality column
  std::optional<std::size_t> qualifies;  // the column that a quality column describes; null for the whole row
  bool starts_with_text = false;         // a sensor column that starts with words and no number
};

enum class TimeForm {
  kNone,     // rows are numbered
  kStamp,    // written out
  kCount,    // a number of units since 1970, or since the file began
  kSerial,   // a spreadsheet's days since 1900
  kCompact,  // digits alone, as in 20260301080000
};

// How a table is laid out, as far as its first lines show.
struct Layout {
  Dialect dialect;
  char decimal = '.';
  std::uint64_t data_offset = 0;
  std::uint64_t data_line = 1;
  std::string header;  // the raw line, to recognize it if it is repeated
  std::vector<Column> columns;
  TimeForm time_form = TimeForm::kNone;
  Duration time_unit{};
  bool dated = true;        // false for times of day alone
  bool order_known = true;  // false where a date such as 01/02/03 could be read several ways
  std::optional<std::chrono::minutes> offset;  // from UTC, where the time column's name gives it
  bool is_long = false;                        // one reading a line
  std::vector<std::string> ignored;            // the names of columns that hold no readings
};

// The first lines of a table, split.
struct Head {
  Dialect dialect;
  std::vector<std::string> header;  // empty if there is none
  std::vector<std::vector<std::string>> rows;
  std::size_t width = 0;
};

// Throws an Error that names the cause if the file is not a table of readings.
Layout find_layout(const TextFile& file, const HistoryOptions& options);

}  // namespace eigenwatch
