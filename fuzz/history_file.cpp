// Any file must be read, or rejected with an Error. Anything else is a bug.
#include "ingest/history/history_reader.h"

#include <fcntl.h>

#include <cstdint>

#include "core/error.h"
#include "io/scratch_folder.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace eigenwatch;
  static const ScratchFolder folder;
  File::open(folder / "log.csv", O_WRONLY | O_CREAT | O_TRUNC, 0600)
      .write({reinterpret_cast<const char*>(data), size});
  HistoryOptions options{.skip_bad_lines = size % 2 == 0};
  if (size % 3 == 0) options.timezone = "Europe/Berlin";
  if (size % 5 == 0) options.date_order = DateOrder::kDmy;
  try {
    HistoryReader history({folder / "log.csv"}, options);
    const std::vector<std::size_t> tags = history.sensor_tags();
    Selection selection(history.tags().size());
    for (std::size_t place = 0; place < tags.size(); ++place) selection[tags[place]] = place;
    const Duration period = history.period();
    Aligner aligner(tags.size(), alignment_for(period, Resampling::kMean, false, {}), [](const Sample&) {});
    history.read(selection, [&](const Readings& readings) { aligner.push(readings); });
    aligner.finish();
    std::ignore = history.read_notes();
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
