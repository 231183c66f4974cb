#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "io/file.h"

namespace eigenwatch {

// Lines in numbered files of bounded size, of which only the newest are kept.
class Recording {
 public:
  Recording(Path folder, std::uint64_t file_bytes, std::size_t files);

  // `lines` are whole. If this throws, none of them is kept.
  void append(std::string_view lines);

 private:
  void rotate();

  Path folder_;
  std::uint64_t file_bytes_;
  std::size_t files_;
  std::optional<File> file_;
  std::uint64_t length_ = 0;
};

}  // namespace eigenwatch
