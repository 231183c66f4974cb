#pragma once

#include <string_view>
#include <vector>

#include "ingest/history/layout.h"
#include "ingest/history/parsed_chunk.h"

// Parses the lines of a table into readings.
namespace eigenwatch {

// The codes that the user says stand for a missing reading.
class MissingCodes {
 public:
  explicit MissingCodes(const std::vector<std::string>& codes);

  // Replaces them with NaN, and counts them.
  void remove(ParsedChunk& parsed) const;

 private:
  std::vector<double> numbers_;
};

// Parses whole lines of a table, wide or long. Thread-safe.
ParsedChunk parse_table(std::string_view text, const Layout& layout, DateOrder order, Depth depth,
                        const HistoryOptions& options);

}  // namespace eigenwatch
