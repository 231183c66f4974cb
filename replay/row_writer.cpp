#include "replay/row_writer.h"

#include <utility>

#include "core/text.h"
#include "io/parallel.h"

namespace eigenwatch {

RowWriter::RowWriter(OutputFile& output, std::string_view header, Format format)
    : output_(output), format_(format) {
  output_.write(header);
  output_.write("\n");
}

std::span<double> RowWriter::add(Time time, std::size_t count) {
  constexpr std::size_t kBlockValues = 1 << 16;
  if (block_.values.size() >= kBlockValues) submit_block(cores());
  return block_.add(time, 0, 0, count);
}

void RowWriter::submit_block(std::size_t most_waiting) {
  texts_.push_back(std::async(std::launch::async, [format = format_, block = std::exchange(block_, {})] {
    std::string text;
    text.reserve(32 * block.entries.size() + 10 * block.values.size());
    for (const Batch::Entry& entry : block.entries) {
      append_time(entry.time, text);
      format(block.readings(entry).values, text);
      text += '\n';
    }
    return text;
  }));
  for (; texts_.size() > most_waiting; texts_.pop_front()) output_.write(texts_.front().get());
}

void RowWriter::finish() { submit_block(0); }

void append_fields(std::span<const double> numbers, std::string& line) {
  for (const double number : numbers) {
    line += ',';
    if (!is_missing(number)) append_number(number, line);
  }
}

}  // namespace eigenwatch
