#include "replay/convert.h"

#include "replay/row_writer.h"

namespace eigenwatch {

std::vector<std::string> convert(HistoryReader& history, const Sampling& sampling, OutputFile& output,
                                 const Progress& progress) {
  const std::vector<std::size_t> tags = history.sensor_tags();
  std::string header = "time";
  for (const std::size_t tag : tags) header += ',' + csv_field(history.tags()[tag]);
  RowWriter writer(output, header, append_fields);

  AlignOptions alignment = alignment_for(history, sampling);
  if (!sampling.period) alignment.period = {};  // every reading is shown, at its own time
  const auto write = [&](const Sample& sample) {
    std::ranges::copy(sample.values, writer.add(sample.time, tags.size()).begin());
  };
  auto read_notes =
      read_samples(history, {{select_tags(history, tags), tags.size(), alignment, write}}, progress);
  writer.finish();
  return read_notes;
}

}  // namespace eigenwatch
