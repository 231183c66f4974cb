#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "ingest/history/file_scan.h"
#include "ingest/route/column_mapper.h"

namespace eigenwatch {

// Called with the share of the work that is done, from 0 to 1.
using Progress = std::function<void(double)>;

// One or more files of plant history, in whatever form they were saved, read as one stream in time order.
class HistoryReader {
 public:
  // Scans all the files once. Throws an Error that names the cause if they cannot be read.
  HistoryReader(const std::vector<Path>& paths, HistoryOptions options);

  [[nodiscard]] const std::vector<std::string>& tags() const { return tags_.names(); }
  [[nodiscard]] std::optional<std::size_t> find_tag(std::string_view name) const;  // in any case or spacing
  [[nodiscard]] bool has_other_column(std::string_view name) const;                // one that is not a tag
  [[nodiscard]] const HistoryOptions& options() const { return options_; }
  [[nodiscard]] bool timed() const { return sources_.front().timed(); }

  // Whether it is a recording of live messages, in which some may be late.
  [[nodiscard]] bool has_messages() const { return !sources_.front().table(); }

  // Whether each line is a whole sample.
  [[nodiscard]] bool is_wide() const { return wide_; }

  // How often the faster tags report; zero if the times do not show it.
  [[nodiscard]] Duration period() const { return period_; }

  // The tags that are sensors, without columns of text. May need an extra pass over the files.
  std::vector<std::size_t> sensor_tags();

  // The first of the tags, as a list for a message.
  [[nodiscard]] std::string tag_list() const;

  void read(const Selection& selection, const std::function<void(const Readings&)>& sink,
            const Progress& progress = {});

  // Notes on what was read and what was skipped, one sentence each. Complete after read().
  [[nodiscard]] std::vector<std::string> read_notes() const;

  [[nodiscard]] std::vector<std::string> file_names() const;

  // The SHA-256 of the text, or with several files of their hashes, a line each. Thread-safe.
  [[nodiscard]] std::string hash() const;

 private:
  [[nodiscard]] bool is_in_order() const;
  void check_assets();

  HistoryOptions options_;
  std::vector<HistoryFile> sources_;
  TagList tags_;
  FileScans scans_;
  bool wide_ = true;
  Duration period_{};
  std::vector<std::string> left_out_;
  std::uint64_t duplicates_ = 0;
};

}  // namespace eigenwatch
