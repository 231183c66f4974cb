#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "io/file.h"
#include "io/json.h"

// The audit log on disk, as docs/formats.md lays it out: numbered files of JSON Lines, each line sealed
// by a hash that covers the hash of the line before, and a `head` file that names the last one.
namespace eigenwatch {

constexpr int kAuditFormat = 1;

using AuditKey = std::optional<std::string>;

// A place in the chain. Before the first record, the number is 0 and the hash all zeros.
struct ChainPosition {
  std::uint64_t seq = 0;
  std::string hash = std::string(64, '0');

  bool operator==(const ChainPosition&) const = default;
};

// The line, with its end, for the JSON object `record` as the one after `last`, which moves on.
std::string seal(std::string_view record, ChainPosition& last, const AuditKey& key);

// Its views are into the line.
struct ParsedAuditRecord {
  ChainPosition previous;
  ChainPosition link;
  std::string_view type;
  std::string_view error;  // empty if the line is as it was sealed
  bool is_newer = false;   // than the formats known here
  std::string_view signed_part;
  std::string_view mac;

  [[nodiscard]] bool is_signed_by(const std::string& key) const;
};
ParsedAuditRecord unseal(std::string_view line);

struct AuditHead {
  ChainPosition link;
  std::string mac;

  [[nodiscard]] bool is_signed_by(const std::string& key) const;
};

Path head_file(const Path& folder);
std::string encode_head(const ChainPosition& link, const AuditKey& key);

// Null if there is no head file, or it is empty. Throws an Error if it is damaged.
std::optional<AuditHead> read_head(const Path& folder);

}  // namespace eigenwatch
