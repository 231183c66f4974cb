#include "ingest/history/csv.h"

#include <fast_float/fast_float.h>

#include <algorithm>

#include "core/error.h"
#include "core/size_limits.h"
#include "ingest/history/short_decimal.h"
#include "io/user_text.h"

namespace eigenwatch {
namespace {

constexpr std::size_t kChunkBytes = 1 << 18;
constexpr auto kNowhere = std::string_view::npos;

// Quoted line breaks occur in long headings and remarks. A quote still open after this many is taken as a
// stray one.
constexpr int kMostQuotedBreaks = 8;

// Where the quoted field that opens at `open` closes.
std::size_t closing_quote(std::string_view text, std::size_t open) {
  std::size_t at = text.find('"', open + 1);
  while (at != kNowhere && at + 1 < text.size() && text[at + 1] == '"') at = text.find('"', at + 2);
  return at;
}

bool is_field_edge(char c) { return c == ',' || c == ';' || c == '|' || is_blank(c); }

// Where the first line ends, or kNowhere if its end is not in `text`.
std::size_t line_end(std::string_view text, const Dialect& dialect) {
  std::size_t end = text.find(dialect.newline);
  for (std::size_t from = 0; dialect.quoting && end != kNowhere;) {
    const std::size_t open = text.substr(0, end).find('"', from);
    if (open == kNowhere) break;
    from = open + 1;
    if (open > 0 && !is_field_edge(text[open - 1])) continue;
    const std::size_t close = closing_quote(text, open);
    if (close == kNowhere) break;
    if (close > end) {
      const bool closes_field = close + 1 == text.size() || is_field_edge(text[close + 1]);
      if (!closes_field || std::count(&text[end], &text[close], dialect.newline) > kMostQuotedBreaks) break;
      end = text.find(dialect.newline, close);
    }
    from = close + 1;
  }
  return end;
}

// The length of the whole lines that `text` starts with.
std::size_t whole_lines(std::string_view text, const Dialect& dialect) {
  const std::size_t plain = text.rfind(dialect.newline) + 1;
  if (!dialect.quoting || text.find('"') == kNowhere) return plain;
  // The last few lines may be inside a quoted field whose end is not here yet.
  std::size_t safe = plain;
  for (int i = 0; i < kMostQuotedBreaks && safe > 1; ++i) safe = text.rfind(dialect.newline, safe - 2) + 1;
  std::size_t length = 0;
  while (length < std::min(std::max<std::size_t>(safe, 1), plain)) {
    const std::size_t end = line_end(text.substr(length), dialect);
    if (end == kNowhere) break;
    length += end + 1;
  }
  return length;
}

}  // namespace

std::string_view take_line(std::string_view& text, const Dialect& dialect) {
  std::string_view line =
      text.substr(0, dialect.quoting ? line_end(text, dialect) : text.find(dialect.newline));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  while (line.ends_with('\r') || line.ends_with('\x1a')) line.remove_suffix(1);
  return line;
}

Fields::Fields(std::string_view line, char delimiter) : delimiter_(delimiter) {
  if (delimiter == ' ') line = trim(line);
  at_ = line.empty() ? nullptr : line.begin();
  end_ = line.end();
}

void Fields::pass_delimiter(const char* stop) {
  at_ = stop == end_ ? nullptr : stop + 1;
  if (delimiter_ == ' ' && at_ != nullptr) at_ = std::find_if_not(at_, end_, is_blank);
}

std::string_view Fields::next() {
  const char* start = at_;
  while (start != end_ && *start == ' ') ++start;
  const std::string_view rest(start, end_);
  const std::size_t close = rest.starts_with('"') ? closing_quote(rest, 0) : kNowhere;
  const char* from = close == kNowhere ? start : start + close;
  const char* stop =
      delimiter_ == ' '
          ? std::find_if(from, end_, is_blank)
          : from + std::min<std::size_t>(std::string_view(from, end_).find(delimiter_), end_ - from);
  pass_delimiter(stop);
  const std::string_view whole = trim({start, stop});
  return close != kNowhere && whole.size() == close + 1 ? trim(whole.substr(1, close - 1)) : whole;
}

bool Fields::next_number(char decimal, double& value) {
  const char* start = at_ != end_ && *at_ == ' ' ? at_ + 1 : at_;
  // If commas separate the fields, a decimal comma can only occur inside quotes.
  const char mark = decimal == delimiter_ ? '\0' : decimal;
  const auto [stop, error] = fast_float::from_chars_advanced(
      start, end_, value, fast_float::parse_options(fast_float::general, mark));
  if (error != std::errc() || (stop != end_ && *stop != delimiter_)) return false;
  pass_delimiter(stop);
  return true;
}

std::size_t Fields::next_numbers(char decimal, std::span<double> values, const char* readable_end) {
  const bool is_plain =
      decimal != delimiter_ && delimiter_ != ' ' && readable_end - end_ >= short_decimal::kReach;
  std::size_t count = 0;
  while (count < values.size() && !done()) {
    if (is_plain) {
      const short_decimal::Run run =
          short_decimal::read(at_, end_, delimiter_, decimal, values.subspan(count));
      count += run.count;
      at_ = run.next > end_ ? nullptr : run.next;
    }
    if (count == values.size() || done() || !next_number(decimal, values[count])) break;
    ++count;
  }
  return count;
}

std::string field_text(std::string_view field) {
  std::string text(without_formula_guard(field));
  for (std::size_t at = text.find("\"\""); at != kNowhere; at = text.find("\"\"", at + 1)) text.erase(at, 1);
  return text;
}

std::vector<std::string> split_fields(std::string_view line, char delimiter) {
  std::vector<std::string> cells;
  for (Fields fields(line, delimiter); !fields.done();) cells.push_back(field_text(fields.next()));
  return cells;
}

std::optional<std::string> ChunkReader::next() {
  if (offset_ >= file_.end) return std::nullopt;
  for (std::size_t size = kChunkBytes;; size = std::min(4 * size, kMaxLineBytes + 1)) {
    std::string piece = file_.read(offset_, size);
    const bool last = offset_ + piece.size() == file_.end && piece.size() <= kMaxLineBytes;
    if (!last) piece.resize(whole_lines(piece, dialect_));
    offset_ += piece.size();
    if (!piece.empty()) return piece;
    if (size > kMaxLineBytes) {
      throw Error("{} has a line of more than {} MiB, at byte {}", file_.name, kMaxLineBytes >> 20, offset_);
    }
  }
}

}  // namespace eigenwatch
