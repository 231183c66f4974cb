#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "core/time.h"
#include "store/audit_format.h"

namespace eigenwatch {

// Appends to the audit log. Not thread-safe, and one process at a time.
class AuditLog {
 public:
  // Goes on from the last record. Whatever is wrong at the log's end is recorded, so that new records
  // cannot bury it, and a record torn by a crash is cut off.
  AuditLog(Path folder, Time now, std::uint64_t file_bytes = std::uint64_t{64} << 20);

  // The records are durable when this returns. If it throws, none of them is in the log.
  void append(std::span<const Json> records);

 private:
  std::uint64_t resume(const Path& path);

  Path folder_;
  std::uint64_t file_bytes_;
  std::optional<File> file_;
  std::uint64_t length_ = 0;
  File head_;
  Link last_;
};

// A record with its type and the time at which it is logged.
Json audit_record(std::string_view type, Time now, const Json& fields);

}  // namespace eigenwatch
