#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ingest/history/layout.h"
#include "ingest/history/parsed_chunk.h"

namespace eigenwatch {

// The tags of all the history files, numbered in order of appearance.
class TagList {
 public:
  // A name typed in another case or spacing is the same tag, unless one file has both.
  std::size_t number(const std::string& name, const std::string& file_name);
  [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const;
  void start_file() { first_of_file_ = names_.size(); }

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

 private:
  std::vector<std::string> names_;
  StringMap<std::size_t> exact_;
  StringMap<std::size_t> folded_;
  std::size_t first_of_file_ = 0;
};

// What a pass over a file left out.
struct Omissions {
  struct Lines {
    std::uint64_t count = 0;
    std::string first;  // its place and cause
  };
  Lines remarks, short_rows, bad, footer;
  std::map<std::string, std::uint64_t> missing;
  std::vector<Content> content;  // see ParsedChunk
  std::vector<std::string> assets;
};

// One history file, either a table or JSON Lines.
class HistoryFile {
 public:
  HistoryFile(const Path& path, const HistoryOptions& options);

  // `tag_of` gives the number in the TagList of each of the batch's columns. Times are UTC.
  using Sink = std::function<void(Batch& batch, const std::vector<std::size_t>& tag_of, double share_read)>;

  // Parses in parallel and delivers in order. A bad line is counted if `tolerant`, and otherwise throws an
  // Error.
  Omissions read(DateOrder order, Depth depth, bool tolerant, TagList& tags, const Sink& sink) const;

  [[nodiscard]] const TextFile& text() const { return text_; }
  [[nodiscard]] const std::optional<Layout>& table() const { return table_; }  // null for JSON Lines
  [[nodiscard]] bool timed() const { return !table_ || table_->time_form != TimeForm::kNone; }
  [[nodiscard]] bool is_wide() const { return table_ && !table_->is_long; }

  void read_every_asset() { options_.asset.reset(); }

 private:
  HistoryOptions options_;
  TextFile text_;
  std::optional<Layout> table_;
};

}  // namespace eigenwatch
