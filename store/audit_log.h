#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/time.h"
#include "store/audit_format.h"

namespace eigenwatch {

struct AuditSettings {
  std::optional<std::string> key;
  std::optional<Duration> keep;  // by default for ever
  std::uint64_t file_bytes = std::uint64_t{64} << 20;
};

// Appends to the audit log. Not thread-safe, and one process at a time.
class AuditLog {
 public:
  // Finds the last record, and writes nothing, so that a daemon can start on a failing disk. Whatever is
  // wrong at the log's end goes in before the first new record, which therefore cannot bury it.
  AuditLog(Path folder, Time now, AuditSettings settings = {});

  void configure(AuditSettings settings);

  // Each record is a JSON object. They are durable when this returns. If it throws, none is in the log.
  void append(std::span<const std::string> records, Time now);

  // Removes the files whose records are all older than they are to be kept, and records that it did.
  void prune(Time now);

  [[nodiscard]] const ChainPosition& last() const { return last_; }
  [[nodiscard]] const std::string& last_type() const { return last_type_; }  // as found at the start

 private:
  bool find_last_record(std::string_view lines, const Path& path);
  void examine_head(bool last_is_signed, Time now);
  void open_files();
  [[nodiscard]] bool is_file_done(Time now) const;

  Path folder_;
  AuditSettings settings_;
  Path path_;                 // of the newest file
  std::uint64_t length_ = 0;  // of its whole lines
  std::optional<Time> begun_;
  std::optional<File> file_;
  std::optional<File> head_;
  ChainPosition last_;
  std::string last_type_;
  std::vector<std::string> findings_;
  bool head_is_evidence_ = false;  // of damage that is not yet recorded
};

// A record with its type and the time at which it is logged.
Json audit_record(std::string_view type, Time now, const Json& fields);

}  // namespace eigenwatch
