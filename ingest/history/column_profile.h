#pragma once

#include <algorithm>
#include <cmath>
#include <set>
#include <string>
#include <vector>

#include "ingest/history/layout.h"

namespace eigenwatch {

// Counts the kinds of value in the first cells of one column.
struct ColumnProfile {
  std::vector<double> numbers;
  std::set<std::string> words;
  std::size_t word_count = 0;
  std::size_t quality_words = 0;  // such as Good and Bad
  std::size_t dates = 0;
  std::size_t clocks = 0;  // stamps with a time of day, with or without a date
  std::size_t dotted = 0;  // such as 18.00.00, which is a time of day after a date
  std::size_t unordered = 0;
  std::size_t filled = 0;

  ColumnProfile(const Head& head, std::size_t column, char decimal) {
    for (const auto& row : head.rows) {
      if (column >= row.size() || row[column].empty()) continue;
      const std::string& cell = row[column];
      ++filled;
      quality_words += is_quality_word(cell) ? 1 : 0;
      if (const std::optional<double> value = parse_value(cell, decimal)) {
        numbers.push_back(*value);
      } else if (const std::optional<ParsedTimestamp> stamp = parse_stamp(cell)) {
        dates += stamp->has_date ? 1 : 0;
        unordered += stamp->has_date && !stamp->order ? 1 : 0;
        clocks += stamp->clock ? 1 : 0;
        dotted += cell.size() <= 8 && std::ranges::count(cell, '.') == 2 ? 1 : 0;
      } else if (!is_missing_marker(cell)) {
        words.insert(cell);
        ++word_count;
      }
    }
  }

  [[nodiscard]] bool mostly(std::size_t count) const { return 2 * count > filled; }
  [[nodiscard]] bool is_text() const { return mostly(word_count); }
  [[nodiscard]] bool is_monotonic() const {
    return !numbers.empty() &&
           (std::ranges::is_sorted(numbers) || std::ranges::is_sorted(numbers, std::greater())) &&
           (numbers.size() == 1 || numbers.front() != numbers.back());
  }
  [[nodiscard]] bool is_whole() const {
    return std::ranges::all_of(numbers, [](double value) { return value == std::floor(value); });
  }
};

}  // namespace eigenwatch
