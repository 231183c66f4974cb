#include "replay/convert.h"

#include "replay/row_writer.h"

namespace eigenwatch {

std::vector<std::string> convert(Log& log, const Sampling& sampling, Output& output,
                                 const Progress& progress) {
  const std::vector<std::size_t> tags = log.sensor_tags();
  std::string header = "time";
  for (const std::size_t tag : tags) header += ',' + csv_field(log.tags()[tag]);
  RowWriter writer(output, header, append_fields);

  AlignOptions alignment = alignment_for(log, sampling);
  if (!sampling.period) alignment.period = {};  // every reading is shown, at its own time
  const auto write = [&](const Sample& sample) {
    std::ranges::copy(sample.values, writer.add(sample.time, tags.size()).begin());
  };
  auto account = read_samples(log, {{select_tags(log, tags), tags.size(), alignment, write}}, progress);
  writer.finish();
  return account;
}

}  // namespace eigenwatch
