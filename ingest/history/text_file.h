#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "io/file.h"

namespace eigenwatch {

// A history file as UTF-8 text with random access. A plain file is used as it is. A stream, a compressed file
// or another encoding is spooled to a temporary file first.
struct TextFile {
  std::string name;
  File file;
  std::uint64_t begin = 0;  // past any byte-order mark
  std::uint64_t end = 0;    // fixed on opening, so that a growing file reads the same each time

  TextFile(const Path& path, const std::optional<std::string>& encoding);

  [[nodiscard]] std::string read(std::uint64_t offset, std::size_t most) const;
};

}  // namespace eigenwatch
