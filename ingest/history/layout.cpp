#include "ingest/history/layout.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/error.h"
#include "core/size_limits.h"
#include "ingest/history/column_roles.h"
#include "ingest/history/headings.h"
#include "io/user_text.h"

namespace eigenwatch {
namespace {

constexpr std::size_t kHeadLines = 1000;
constexpr std::size_t kHeadCells = 20000;
constexpr std::size_t kDelimiterCells = 1500;
constexpr std::size_t kDataRun = 3;  // this many data rows in a row end the preamble

using Cells = std::vector<std::string>;

struct Line {
  std::string_view text;
  std::uint64_t offset;
  std::uint64_t number;

  [[nodiscard]] bool is_comment() const {
    return trim(text).starts_with('#') && !trim(text).starts_with("#N/A");
  }
};

bool is_stamp(std::string_view cell) { return parse_stamp(cell).has_value(); }
bool is_datum(std::string_view cell) { return parse_value(cell).has_value() || is_stamp(cell); }

std::string read_head(const TextFile& file, Dialect& dialect) {
  const std::string start = file.read(file.begin, 1 << 18);
  if (start.starts_with("PK\x03\x04") || start.starts_with("\xc3\x90\xc3\x8f\x11")) {
    throw Error("{} is a workbook or a zip file; save or unpack it as CSV", file.name);
  }
  if (start.find('\0') != std::string::npos) {
    throw Error("{} is not text; if it is UTF-16 without a byte-order mark, give --encoding utf-16le",
                file.name);
  }
  if (std::ranges::count(start, '\r') > 2 * std::ranges::count(start, '\n') + 1) dialect.newline = '\r';
  ChunkReader reader(file, file.begin, dialect);
  std::string head;
  while (std::ranges::count(head, dialect.newline) < 20) {
    const auto piece = reader.next();
    if (!piece) break;
    head += *piece;
  }
  return head;
}

std::vector<Line> split_lines(std::string_view head, const TextFile& file, const Dialect& dialect) {
  std::vector<Line> lines;
  std::uint64_t number = 1;
  for (std::string_view rest = head; !rest.empty() && lines.size() < kHeadLines;) {
    const std::uint64_t offset = file.begin + (head.size() - rest.size());
    const std::string_view text = take_line(rest, dialect);
    if (text.find_first_not_of(",;|\" \t") != std::string_view::npos) lines.push_back({text, offset, number});
    number += 1 + std::ranges::count(text, dialect.newline);
  }
  return lines;
}

// The delimiter under which the most cells are numbers or times.
char choose_delimiter(const std::vector<Line>& lines) {
  char best = ',';
  double best_share = 0;
  for (const char delimiter : {'\t', ';', ',', '|', ' '}) {
    double data = 0;
    double cells = 0;
    for (auto line = lines.rbegin(); line != lines.rend() && cells < kDelimiterCells; ++line) {
      const Cells split = split_fields(line->text, delimiter);
      // A line that does not split counts for less: "1,5" is more likely two fields than one number.
      const double weight = split.size() > 1 ? 1 : 0.5;
      for (const std::string& cell : split) {
        cells += cell.empty() ? 0 : 1;
        data +=
            is_datum(cell) || (!cell.empty() && is_missing_marker(cell) && !line->is_comment()) ? weight : 0;
      }
    }
    // Tags with spaces in them, split there, can look like numbers.
    const double share = data / std::max(cells, 1.0) * (delimiter == ' ' ? 0.6 : 1);
    if (share > best_share) std::tie(best, best_share) = std::pair(delimiter, share);
  }
  return best;
}

// What the rows that are surely data look like.
struct Pattern {
  std::size_t width = 0;
  std::optional<std::size_t> stamp_column;
  std::size_t numbers = 0;

  explicit Pattern(const std::vector<Cells>& rows) {
    std::map<std::size_t, std::size_t> widths;
    std::map<std::size_t, std::size_t> stamps;
    std::size_t counted = 0;
    for (const Cells& row : rows) {
      const auto data = static_cast<std::size_t>(std::ranges::count_if(row, is_datum));
      if (data == 0) continue;
      widths[row.size()] += data;
      numbers += data;
      ++counted;
      for (std::size_t c = 0; c < row.size(); ++c) stamps[c] += is_stamp(row[c]) ? 1 : 0;
    }
    if (counted == 0) return;
    numbers /= counted;
    width = std::ranges::max_element(widths, {}, [](const auto& entry) { return entry.second; })->first;
    const auto most = std::ranges::max_element(stamps, {}, [](const auto& entry) { return entry.second; });
    if (2 * most->second >= counted) stamp_column = most->first;
  }

  [[nodiscard]] bool fits(const Cells& row) const {
    if (stamp_column) return *stamp_column < row.size() && is_stamp(row[*stamp_column]);
    if (std::ranges::any_of(row, is_time_name)) return false;
    const auto data = static_cast<std::size_t>(std::ranges::count_if(row, is_datum));
    const auto gaps = static_cast<std::size_t>(std::ranges::count_if(row, is_missing_marker));
    return data > 0 && 2 * row.size() > width && 2 * (data + gaps) > numbers &&
           (2 * data > numbers || row.size() == width);
  }
};

// A data frame saved without names has its column numbers for a header.
bool is_numbering(const Cells& row) {
  const std::size_t skipped = !row.empty() && row[0].empty() ? 1 : 0;
  for (std::size_t c = skipped; c < row.size(); ++c) {
    if (row[c] != std::to_string(c - skipped)) return false;
  }
  return row.size() > 2;
}

// The header is the line above the data with the most distinct cells. Titles are shorter, and rows of units
// or group names repeat themselves.
std::optional<std::size_t> choose_header(const std::vector<Line>& lines, const std::vector<Cells>& rows,
                                         std::size_t end, const Pattern& pattern, char delimiter) {
  std::optional<std::size_t> best;
  double best_score = 0;
  for (std::size_t i = 0; i < end; ++i) {
    const Cells& row = rows[i];
    if (pattern.fits(row) && !is_numbering(row)) continue;
    std::set<std::string> names(row.begin(), row.end());
    names.erase("");
    const bool too_wide = names.size() > pattern.width + (lines[i].is_comment() ? 1 : 0) && delimiter == ' ';
    if (too_wide || 2 * row.size() <= pattern.width ||
        2 * names.size() < std::min(pattern.numbers, pattern.width))
      continue;
    double score = static_cast<double>(std::min(names.size(), pattern.width));
    score += std::ranges::any_of(row, is_time_name) ? 1.5 : 0;
    score -=
        static_cast<double>(std::ranges::count_if(row, is_stamp)) + (row.size() == pattern.width ? 0 : 0.25);
    if (lines[i].is_comment()) score /= 2;
    if (score > best_score) std::tie(best, best_score) = std::pair(i, score);
  }
  return best;
}

char choose_decimal(const TextFile& file, const Head& head) {
  std::map<char, std::string> proofs;
  std::optional<std::string> ambiguous;
  for (const Cells& row : head.rows) {
    for (const std::string& cell : row) {
      const bool has_comma = cell.find(',') != std::string::npos;
      if (!has_comma && proofs.contains('.')) continue;
      const char mark = proven_decimal_mark(cell);
      proofs.emplace(mark, cell);
      if (mark == 0 && has_comma && parse_value(cell)) ambiguous = cell;
    }
  }
  if (proofs.contains(',') != proofs.contains('.')) return proofs.contains(',') ? ',' : '.';
  if (!ambiguous && !proofs.contains(',')) return '.';
  // Semicolons separate the fields where the comma is the decimal mark. If both marks occur, each is a
  // decimal mark.
  if (head.dialect.delimiter == ';' && !proofs.contains('.')) return ',';
  if (!ambiguous) return '.';
  throw Error("{}: {} may have a decimal comma or a thousands separator; give --decimal , or --decimal .",
              file.name, excerpt(*ambiguous));
}

}  // namespace

Layout find_layout(const TextFile& file, const HistoryOptions& options) {
  Layout layout;
  const std::string text = read_head(file, layout.dialect);
  std::vector<Line> lines = split_lines(text, file, layout.dialect);
  if (lines.empty()) throw Error("{} is empty", file.name);
  const char delimiter = layout.dialect.delimiter = choose_delimiter(lines);

  std::vector<Cells> rows;
  for (std::size_t cells = 0; rows.size() < lines.size() && (cells < kHeadCells || rows.size() < 12);
       cells += rows.back().size()) {
    rows.push_back(split_fields(lines[rows.size()].text, delimiter));
  }
  const Pattern pattern(rows);
  const auto is_data = [&](std::size_t i) {
    return !lines[i].is_comment() && pattern.fits(rows[i]) && !(i == 0 && is_numbering(rows[i]));
  };
  std::size_t first = rows.size();
  for (std::size_t i = 0, run = 0; i < rows.size() && run < kDataRun; ++i) {
    run = is_data(i) ? run + 1 : 0;
    if (run == 1) first = i;
  }
  if (first == rows.size()) {
    throw Error("{} has no rows of readings; line {} is {}", file.name, lines.back().number,
                excerpt(lines.back().text));
  }

  Head head{.dialect = layout.dialect, .width = pattern.width};
  std::size_t start = 0;
  if (const std::optional<std::size_t> header = choose_header(lines, rows, first, pattern, delimiter)) {
    head.header = rows[*header];
    layout.header = lines[*header].text;
    start = *header + 1;
  }
  // A row of units or the like has no numbers. One with numbers is data, even if its time is unreadable.
  const auto has_numbers = [&](std::size_t i) {
    return !layout.header.empty() && 2 * std::ranges::count_if(rows[i], is_datum) > std::ssize(rows[i]);
  };
  while (!is_data(start) && (lines[start].is_comment() || !has_numbers(start))) ++start;
  layout.data_offset = lines[start].offset;
  layout.data_line = lines[start].number;
  for (std::size_t i = start; i < rows.size(); ++i) {
    if (is_data(i)) head.rows.push_back(std::move(rows[i]));
  }
  layout.decimal = options.decimal ? *options.decimal : choose_decimal(file, head);
  assign_column_roles(std::move(head), file.name, options, layout);
  return layout;
}

}  // namespace eigenwatch
