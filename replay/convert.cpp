#include "replay/convert.h"

#include "core/text.h"

namespace eigenwatch {

std::vector<std::string> convert(Log& log, const Sampling& sampling, Output& output,
                                 const Progress& progress) {
  const std::vector<std::size_t> tags = log.sensor_tags();
  std::string line = "time";
  for (const std::size_t tag : tags) line += ',' + csv_field(log.tags()[tag]);
  output.write(line + '\n');

  AlignOptions alignment = alignment_for(log, sampling);
  if (!sampling.period) alignment.period = {};  // every reading is shown, at its own time
  const auto write = [&](const Sample& sample) {
    line = format_time(sample.time);
    for (const double value : sample.values) {
      line += ',';
      if (!is_missing(value)) append_number(value, line);
    }
    line += '\n';
    output.write(line);
  };
  return read_samples(log, select_tags(log, tags), tags.size(), alignment, write, progress);
}

}  // namespace eigenwatch
