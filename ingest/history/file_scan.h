#pragma once

#include <cstdint>
#include <vector>

#include "ingest/history/history_file.h"

namespace eigenwatch {

// The results of a first pass over a file, which reads only its times and tags.
struct FileScan {
  std::uint64_t rows = 0;
  Time from = Time::max();
  Time to = Time::min();
  std::uint64_t steps_back = 0;      // from one line to the next
  std::uint64_t hours_back = 0;      // those that look like the end of summer time
  std::uint64_t series_forward = 0;  // steps within one tag's series
  std::uint64_t series_back = 0;
  std::uint64_t midnights = 0;    // short steps from one day into the next
  std::uint64_t fingerprint = 0;  // of all the times
  std::vector<Duration> periods;  // the usual step of each series
  Omissions omissions;

  [[nodiscard]] bool newest_first() const { return series_back > series_forward; }
};

struct FileScans {
  DateOrder order = DateOrder::kYmd;
  std::vector<FileScan> files;
};

// Scans the files, and decides the order of day and month from all of them. Throws an Error if it is
// ambiguous.
FileScans scan(const std::vector<HistoryFile>& sources, const HistoryOptions& options, TagList& tags);

}  // namespace eigenwatch
