#pragma once

#include <deque>
#include <future>
#include <span>
#include <string>
#include <vector>

#include "ingest/batch.h"
#include "io/file.h"

namespace eigenwatch {

// Writes a CSV line for each row, in order. Turning numbers into text costs as much as scoring them, so it
// is done a block at a time on other threads.
class RowWriter {
 public:
  // Appends what follows the time, each field after a comma.
  using Format = void (*)(std::span<const double> row, std::string& line);

  RowWriter(OutputFile& output, std::string_view header, Format format);

  // Returns the place for the row's numbers.
  std::span<double> add(Time time, std::size_t count);

  void finish();

 private:
  void submit_block(std::size_t most_waiting);

  OutputFile& output_;
  Format format_;
  Batch block_;
  std::deque<std::future<std::string>> texts_;
};

// Each number in its shortest form, and nothing for a missing one.
void append_fields(std::span<const double> numbers, std::string& line);

}  // namespace eigenwatch
