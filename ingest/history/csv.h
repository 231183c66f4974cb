#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ingest/history/text_file.h"

// Splits CSV into lines and fields. No library is used, as the dialect is unknown until the fields have been
// seen.
namespace eigenwatch {

struct Dialect {
  char delimiter = ',';  // a space stands for any run of spaces and tabs
  char newline = '\n';
  bool quoting = true;
};

// Takes the next line off `text`, without its end. A quoted field may hold line breaks.
std::string_view take_line(std::string_view& text, const Dialect& dialect);

// Walks the fields of a line. Each comes trimmed and without its quotes.
class Fields {
 public:
  Fields(std::string_view line, char delimiter);

  [[nodiscard]] bool done() const { return at_ == nullptr; }
  std::string_view next();

  // The raw next field if it is exactly `length` bytes long, or else empty. skip() then moves past it.
  [[nodiscard]] std::string_view peek(std::size_t length) const {
    const bool fits = static_cast<std::size_t>(end_ - at_) > length && at_[length] == delimiter_;
    return {at_, fits ? length : 0};
  }
  void skip(std::size_t length) { pass_delimiter(at_ + length); }

  // Takes the next field if it is nothing but a plain number, which nearly all are.
  bool next_number(char decimal, double& value);

  // Takes as many such fields as there are, up to the size of `values`, and returns how many. The bytes
  // after the line may be looked at, up to `readable_end`.
  std::size_t next_numbers(char decimal, std::span<double> values, const char* readable_end);

 private:
  void pass_delimiter(const char* stop);

  const char* at_;
  const char* end_;
  char delimiter_;
};

// A field as text: doubled quotes made single.
std::string field_text(std::string_view field);

std::vector<std::string> split_fields(std::string_view line, char delimiter);

// Reads a file from `offset` on, in chunks of whole lines.
class ChunkReader {
 public:
  ChunkReader(const TextFile& file, std::uint64_t offset, Dialect dialect)
      : file_(file), offset_(offset), dialect_(dialect) {}

  // Throws an Error at a line longer than the limit.
  std::optional<std::string> next();

 private:
  const TextFile& file_;
  std::uint64_t offset_;
  Dialect dialect_;
};

}  // namespace eigenwatch
